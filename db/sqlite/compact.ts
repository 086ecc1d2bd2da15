import { statSync } from "node:fs";
import Database from "better-sqlite3";
import { Problem } from "@/lib/model/problem";
import { isBusy } from "./files";

/** Rewrites the file from its rows alone. That holds the write lock throughout, so it must have the file to itself. */
export function compactFile(file: string): { bytesBefore: number; bytes: number } {
  const bytesBefore = statSync(file).size;
  const client = new Database(file, { timeout: 0, fileMustExist: true });
  try {
    client.exec("pragma locking_mode = exclusive; pragma secure_delete = on; begin exclusive; commit; vacuum");
  } catch (error) {
    if (!(error instanceof Database.SqliteError)) throw error;
    const why = isBusy(error) ? "it is in use. Stop Holdpoint first" : error.message;
    throw new Problem("unavailable", `${file} was not compacted: ${why}.`);
  } finally {
    client.close();
  }
  return { bytesBefore, bytes: statSync(file).size };
}
