import type { Part } from "@/lib/model/types/erasure";
import type { Dialect } from "./dialect";

/** How far the search index and retention have come. */
export function defineErasureTables({ table, primaryKey, text, int }: Dialect) {
  return {
    /** One row: every content up to the entry `seq` is indexed, and the next entry's pieces with a number below `pieces`. */
    searchCursor: table("search_cursor", {
      id: int("id").primaryKey(),
      seq: int("seq").notNull(),
      pieces: int("pieces").notNull(),
    }),

    /** What an erasure has begun to take out of the index and has not yet deleted. A search reads these contents. */
    searchGaps: table(
      "search_gaps",
      { owner: int("owner").notNull(), part: text("part").$type<Part>().notNull() },
      (t) => [primaryKey({ name: "search_gaps_key", columns: [t.owner, t.part] })],
    ),

    /** For each part the last entry that retention has looked at, and under `latest` the newest erasure's entry. */
    erasureMarks: table("erasure_marks", {
      name: text("name").$type<Part | "latest">().primaryKey(),
      seq: int("seq").notNull(),
    }),
  };
}
