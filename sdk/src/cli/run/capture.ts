import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

/** Leaves room for the rest of a report in the gate's body of 4 MiB. */
export const MAX_JSON_BYTES = 4 * 1024 * 1024 - 64 * 1024;
/** Two ends fit that body even if each character needs six bytes. */
const END_LENGTH = 256 * 1024;

function joined(start: string, end: string, bytes: number): string {
  if (`${start}${end}`.trim() === "") return "";
  return `${start}\n[Cut by holdpoint-agent: this is the start and the end of ${bytes} bytes.]\n${end}`;
}

/** Text that fits a report. */
export function shortened(text: string): string {
  if (text.length <= 2 * END_LENGTH + 100) return text;
  return joined(text.slice(0, END_LENGTH), text.slice(-END_LENGTH), Buffer.byteLength(text));
}

/** Keeps a stream whole while it could be reported whole, and from then on only its two ends. */
export class Capture {
  readonly #start = Buffer.allocUnsafe(MAX_JSON_BYTES);
  readonly #end = Buffer.allocUnsafe(2 * END_LENGTH);
  #endBytes = 0;
  #bytes = 0;

  add(chunk: Buffer): void {
    if (this.#bytes < MAX_JSON_BYTES) chunk.copy(this.#start, this.#bytes);
    this.#bytes += chunk.length;
    const last = chunk.subarray(-END_LENGTH);
    if (this.#endBytes + last.length > this.#end.length) {
      this.#end.copyWithin(0, this.#endBytes - END_LENGTH, this.#endBytes);
      this.#endBytes = END_LENGTH;
    }
    this.#endBytes += last.copy(this.#end, this.#endBytes);
  }

  text(): string {
    const start = this.#start.subarray(0, Math.min(this.#bytes, MAX_JSON_BYTES));
    // Windows PowerShell writes UTF-16 with a byte order mark.
    const decode = (bytes: Buffer): string => new TextDecoder(getBOMEncoding(start) ?? "utf-8").decode(bytes);
    if (this.#bytes <= MAX_JSON_BYTES) return decode(start);
    const end = this.#end.subarray(this.#endBytes - END_LENGTH, this.#endBytes);
    return joined(decode(start.subarray(0, END_LENGTH)), decode(end), this.#bytes);
  }

  /** Like `text`, but an archive or a dump is only described. */
  output(): string {
    const text = this.text();
    return text.includes("\0") ? `[${this.#bytes} bytes of binary output]` : text;
  }
}
