import { MIMEType } from "node:util";
import { getBOMEncoding, normalizeEncoding, TextDecoder } from "@exodus/bytes/encoding.js";
import { MAX_DEPTH, stringifyExact } from "@/lib/model/json";
import type { Redactor } from "./redactor";

export interface RawBody {
  chunks: Uint8Array[];
  contentType: string | undefined;
  truncated: boolean;
}

/** Some frameworks add a charset to every type, so that of a PDF or an image does not count. */
const TEXT_TYPE = /^text\/|[/+-](nd)?(json|xml|yaml|csv|javascript|urlencoded)$/;

function declaredCharset(contentType: string | undefined): string | null {
  if (!contentType?.includes(";")) return null;
  try {
    const { essence, params } = new MIMEType(contentType);
    return TEXT_TYPE.test(essence) ? normalizeEncoding(params.get("charset") ?? "") : null;
  } catch {
    return null;
  }
}

/** The body in its declared charset, or in UTF-8 if it declares no known one. Null if the bytes are no such text. */
export function decodeText({ chunks, contentType, truncated }: RawBody): string | null {
  const bytes = Buffer.concat(chunks);
  const declared = declaredCharset(contentType);
  // As in a browser, a byte order mark wins over the declared charset. Undeclared bytes may be no text at all.
  const charset = declared ? (getBOMEncoding(bytes) ?? declared) : "utf-8";
  try {
    // As a stream, the decoder keeps back a last character that was cut in two.
    return new TextDecoder(charset, { fatal: true }).decode(bytes, { stream: truncated });
  } catch {
    return null;
  }
}

/** Latin-1 has one character for each byte, so all but a secret stays as it came. */
function byteString({ chunks }: RawBody): string {
  return Buffer.concat(chunks).toString("latin1");
}

/** Under a wrong charset a secret becomes other characters, which an agent could turn back. */
function disguisesSecret(raw: RawBody, text: string, redactor: Redactor): boolean {
  if ((declaredCharset(raw.contentType) ?? "utf-8") === "utf-8") return false;
  const bytes = byteString(raw);
  return bytes !== text && redactor.text(bytes) !== bytes && redactor.text(text) === text;
}

/** The members of a result that hold the body, as JSON text without secrets: `body` for text, `base64` for bytes. */
export function bodyMembers(raw: RawBody, redactor: Redactor): string {
  const text = decodeText(raw);
  if (text === "") return '"body":null';
  if (text !== null && !disguisesSecret(raw, text, redactor)) {
    // The result wraps the body in one more level, and must itself stay within the limit.
    return `"body":${stringifyExact(raw.truncated ? redactor.cutText(text) : redactor.json(text, MAX_DEPTH - 1))}`;
  }
  const bytes = byteString(raw);
  const clean = raw.truncated ? redactor.cutText(bytes) : redactor.text(bytes);
  return `"base64":"${Buffer.from(clean, "latin1").toString("base64")}"${clean === bytes ? "" : ',"redacted":true'}`;
}
