import { existsSync, mkdirSync, readFileSync, realpathSync, statSync } from "node:fs";
import { dirname } from "node:path";
import { isDeepStrictEqual } from "node:util";
import { applyEdits, type JSONPath, modify, parse, printParseErrorCode, stripComments, visit } from "jsonc-parser";
import { isObject } from "../../fields";
import { writeWhole } from "../hook/files";

const BOM = "\ufeff";

/** A host's JSON settings, changed in place, so that comments, order and spacing stay. Throws if they are broken. */
export class SettingsFile {
  readonly #stored: string;
  readonly #bom: string;
  #text: string;

  constructor(readonly path: string) {
    const bytes = existsSync(path) ? readFileSync(path) : undefined;
    try {
      this.#stored = new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
    } catch {
      throw this.broken("it is not UTF-8");
    }
    this.#bom = this.#stored.startsWith(BOM) ? BOM : "";
    this.#text = this.#stored.trim() === "" ? "{}\n" : this.#stored.slice(this.#bom.length);
    this.#validate();
  }

  get hasComments(): boolean {
    return stripComments(this.#text) !== this.#text;
  }

  broken(cause: string): Error {
    return new Error(`${this.path} cannot be used: ${cause}. Nothing was changed.`);
  }

  get(path: JSONPath): unknown {
    return path.reduce((value, step) => value?.[step], parse(this.#text));
  }

  /** The index -1 adds to a list. */
  set(path: JSONPath, value: unknown): void {
    if (isDeepStrictEqual(this.get(path), value)) return;
    const indent = /^[ \t]+(?=")/m.exec(this.#text)?.[0] ?? "  ";
    const formattingOptions = { insertSpaces: !indent.includes("\t"), tabSize: indent.length };
    this.#text = applyEdits(this.#text, modify(this.#text, path, value, { formattingOptions }));
  }

  /** Says whether anything changed. A link stays a link, and the file keeps its mode. */
  save(): boolean {
    const text = this.#bom + this.#text;
    if (text === this.#stored) return false;
    mkdirSync(dirname(this.path), { recursive: true });
    if (existsSync(this.path)) writeWhole(realpathSync(this.path), text, statSync(this.path).mode);
    else writeWhole(this.path, text, 0o644);
    return true;
  }

  #validate(): void {
    const keys: Set<string>[] = [];
    visit(this.#text, {
      onObjectBegin: () => void keys.push(new Set()),
      onObjectEnd: () => void keys.pop(),
      onObjectProperty: (name, _offset, _length, line) => {
        // The host would read the last, and an edit would go to the first.
        if (keys.at(-1)?.has(name)) throw this.broken(`line ${line + 1} repeats the key ${JSON.stringify(name)}`);
        keys.at(-1)?.add(name);
      },
      onError: (code, _offset, _length, line, column) => {
        const fault = printParseErrorCode(code).replace(/\B[A-Z]/g, " $&");
        throw this.broken(`it is not valid JSON at line ${line + 1}, column ${column + 1} (${fault.toLowerCase()})`);
      },
    });
    if (!isObject(this.get([]))) throw this.broken("it does not hold a JSON object");
  }
}
