import { quote } from "./json";
import type { ExportedEntry } from "./types/audit";

/** An entry as `JSON.stringify` would write it, at a fraction of the cost. `dataText` is its data as compact JSON. */
export function exportLine(entry: Omit<ExportedEntry, "data">, dataText: string): string {
  const { seq, at, type, actor, request, prev, hash, contents, withheld } = entry;
  const subject = request === undefined ? "" : `"request":${quote(request)},`;
  const kept = contents === undefined ? "" : `,"contents":${JSON.stringify(contents)}`;
  const left = withheld === undefined ? "" : `,"withheld":${JSON.stringify(withheld)}`;
  return `{"seq":${seq},"at":${quote(at)},"type":${quote(type)},"actor":${quote(actor)},${subject}"data":${dataText},"prev":${quote(prev)},"hash":${quote(hash)}${kept}${left}}`;
}
