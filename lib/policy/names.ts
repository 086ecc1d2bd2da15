const compiled = new WeakMap<string[], ((name: string) => boolean)[]>();

/** Whether one of the patterns fits the name, whatever the case of either. The list must not change afterwards. */
export function matchesName(patterns: string[], name: string): boolean {
  let globs = compiled.get(patterns);
  if (!globs) {
    globs = patterns.map((pattern) => compileGlob(pattern.toLowerCase()));
    compiled.set(patterns, globs);
  }
  const folded = name.toLowerCase();
  return globs.some((fits) => fits(folded));
}

/** `*` stands for any characters. The earliest place for each piece is always a right one, so nothing backtracks. */
export function compileGlob(pattern: string): (name: string) => boolean {
  const [first = "", ...pieces] = pattern.split("*");
  const last = pieces.pop();
  if (last === undefined) return (name) => name === first;
  return (name) => {
    if (!name.startsWith(first)) return false;
    let position = first.length;
    for (const piece of pieces) {
      const found = name.indexOf(piece, position);
      if (found < 0) return false;
      position = found + piece.length;
    }
    return name.length - last.length >= position && name.endsWith(last);
  };
}
