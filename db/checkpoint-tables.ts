import type { Dialect } from "./dialect";

export function defineCheckpointTables({ table, text, int }: Dialect) {
  return {
    /** One row, by which nodes take turns. Whoever can rewrite the log can rewrite this, so each node has a copy. */
    signing: table("signing", {
      id: int("id").primaryKey(),
      /** The latest checkpoint, and the key that signed it. */
      checkpoint: text("checkpoint"),
      publicKey: text("public_key"),
      /** The refusal that people have been told of since. */
      refusal: text("refusal"),
    }),
  };
}
