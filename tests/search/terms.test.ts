import fc from "fast-check";
import { expect, test } from "vitest";
import { pieceCount, pieceTerms, searchTerms } from "@/lib/model/search-terms";

function finds(value, query) {
  const json = JSON.stringify(value);
  const terms = new Set(Array.from({ length: pieceCount(json) }, (_, piece) => pieceTerms(json, piece)).flat());
  return searchTerms(query).every((term) => terms.has(term));
}

test.each([
  ["first line\nsecond\tcell", "second cell", "nsecond"],
  ["C:\\new\\table.txt", "C:\\new\\table.txt", "ew"],
  ['She said "yes"\u0007ring', "yes ring", "u0007ring"],
  [["jane.doe@example.com", "boss@example.org"], "Jane.Doe@EXAMPLE.com", "boss@example.com"],
  ["order #ORD-2027-00412.", "ord-2027-00412", "ORD-2027-0041"],
  [{ amount: 10.5, ids: [7, 9] }, "10.5 7", "7.9"],
  ["Große Straße in Zürich", "GROSSE strasse zurich", "gros"],
  ["Cafe\u0301 ﬁnal ＡＢＣ", "café final abc", "caf"],
  ["İstanbul ΟΔΌΣ Привет", "istanbul οδος привет", "прив"],
  ["请给张伟退款一百元", "张伟", "伟张"],
  ["東京タワーに行きます", "タワー", "京都"],
  ["김민수에게 환불", "김민수", "박민수"],
  ["โอนเงินให้สมชาย", "สมชาย", "สมหญิง"],
  ["مَرْحَبًا नमस्ते", "مرحبا नमस्ते", "नमस"],
  ["cut\ud83dshort", "cut\ud83dshort", "cutshort"],
  [JSON.stringify({ text: "Dear\nJane" }), "dear jane", "dearjane"],
  ['{"name": "M\\u00fcller"}', "Müller", "mull"],
  ["/users?to=jane%40example.com&name=Jane%20M%C3%BCller", "jane@example.com müller", "jane@example.org"],
  ["pass\u200bword 🚀", "password 🚀", "word"],
])("%j is found by %s and not by %s", (value, hit, miss) => {
  expect([finds({ value }, hit), finds({ value }, miss)]).toEqual([true, false]);
});

test("wherever a payload is cut into pieces, an address is found whole and no part of a word is", () => {
  const filler = fc.constantFrom("ab ", " ", "\n", "\\", "x", "é", "漢", "😀", "\u0001");
  const property = fc.property(filler, fc.integer({ min: -40, max: 560 }), (unit, shift) => {
    const before = unit.repeat((4096 + shift) / (JSON.stringify(unit).length - 2));
    const value = { text: `${before}\njane.doe@example.com refundable ${unit.repeat(5000)}` };
    expect(finds(value, "jane.doe@example.com refundable")).toBe(true);
    for (const part of ["njane", "refund", "able", "exam"]) expect(finds(value, part)).toBe(false);
  });
  fc.assert(property, { seed: 7, numRuns: 150 });
});
