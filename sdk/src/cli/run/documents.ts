import { TextDecoder } from "node:util";
import { getBOMEncoding } from "@exodus/bytes/encoding-lite.js";

/** A whole session can come as one line. */
const MAX_LENGTH = 16 * 1024 * 1024;
const UTF_16_MARK_BYTES = 2;

/** Picks what may be JSON out of a stream: a line that starts like it, or an indented block between two brackets. */
export class Documents {
  #decoder: TextDecoder | undefined;
  /** The first bytes, until there are enough to hold a byte order mark. */
  #start = Buffer.alloc(0);
  readonly #found: (text: string) => void;
  #line = "";
  #block = "";
  #isTooLong = false;

  constructor(found: (text: string) => void) {
    this.#found = found;
  }

  #decode(chunk: Buffer): string {
    if (this.#decoder) return this.#decoder.decode(chunk, { stream: true });
    this.#start = Buffer.concat([this.#start, chunk]);
    if (this.#start.length < UTF_16_MARK_BYTES) return "";
    this.#decoder = new TextDecoder(getBOMEncoding(this.#start) ?? "utf-8");
    return this.#decode(this.#start);
  }

  add(chunk: Buffer): void {
    const [first = "", ...others] = this.#decode(chunk).split("\n");
    this.#isTooLong ||= this.#block.length + this.#line.length + first.length > MAX_LENGTH;
    if (this.#isTooLong) this.#line = this.#block = "";
    else this.#line += first;
    for (const next of others) {
      this.endLine();
      this.#line = next;
    }
  }

  get isMidLine(): boolean {
    return this.#line !== "";
  }

  endLine(): void {
    const [line, block] = [this.#line, this.#block];
    this.#line = this.#block = "";
    this.#isTooLong = false;
    if (block && /^\s/.test(line)) this.#block = block + line;
    else if (block && /^[}\]]/.test(line)) this.#found(block + line);
    else if (/^[{[]\s*$/.test(line)) this.#block = line;
    else if (/^\[?\{/.test(line)) this.#found(line);
  }
}
