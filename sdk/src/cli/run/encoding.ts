const BYTE_ORDER_MARKS: Record<string, string> = { fffe: "utf-16le", feff: "utf-16be", efbb: "utf-8" };

/** How many bytes `markedEncoding` needs. */
export const MARK_LENGTH = 2;

/** The encoding that an output's byte order mark declares. Windows PowerShell writes files as UTF-16 with one. */
export function markedEncoding(start: Buffer): string | undefined {
  return BYTE_ORDER_MARKS[start.toString("hex", 0, MARK_LENGTH)];
}
