const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

function digitsOf(written: string): string {
  return written.replace(/e.*|[-.]/gi, "").replace(/^0+|(?<!0)0+$/g, "");
}

/** The numbers in valid JSON whose value `JSON.parse` would change, as they are written. */
export function roundedNumbers(json: string): string[] {
  return (json.match(STRING_OR_NUMBER) ?? []).filter(
    (token) => !token.startsWith('"') && digitsOf(token) !== digitsOf(String(Number(token))),
  );
}
