import type { Part } from "@/lib/model/types/erasure";
import type { Dialect } from "./dialect";

/** How far the search index and retention have come. */
export function defineErasureTables({ table, text, int }: Dialect) {
  return {
    /** One row: every payload up to the entry `seq` is in the index, and so are the first `pieces` of the next. */
    searchCursor: table("search_cursor", {
      id: int("id").primaryKey(),
      seq: int("seq").notNull(),
      pieces: int("pieces").notNull(),
    }),

    /** For each part the last entry that retention has looked at, and under `latest` the newest erasure's entry. */
    erasureMarks: table("erasure_marks", {
      name: text("name").$type<Part | "latest">().primaryKey(),
      seq: int("seq").notNull(),
    }),
  };
}
