import { compactFile } from "@/db/sqlite/compact";
import type { Location } from "@/db/store";
import { Problem } from "@/lib/model/problem";

/** Gives back the room that erasures have left, and with it whatever SQLite has left lying there. */
export function compactDatabase(location: Location): ReturnType<typeof compactFile> {
  if ("file" in location) return compactFile(location.file);
  throw new Problem("invalid_input", "This is for SQLite. On PostgreSQL, run VACUUM FULL.");
}
