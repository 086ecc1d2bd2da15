import { replacing } from "@/db/columns";
import type { Connection } from "@/db/engine";
import type { Row } from "@/db/rows";

export type SigningRow = Row<"signing">;

export function checkpointQueries({ db, tables, insert }: Connection) {
  return {
    signing: async (): Promise<SigningRow> =>
      (await db.select().from(tables.signing))[0] ?? { id: 1, checkpoint: null, publicKey: null, refusal: null },
    saveSigning: (row: SigningRow): Promise<void> => insert("signing", [row], replacing(tables, "signing", "id")),
  };
}
