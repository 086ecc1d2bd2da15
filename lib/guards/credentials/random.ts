/** Made by a machine, as far as one can tell: names have words, and few digits among their letters. */
export function looksRandom(value: string): boolean {
  const changes = value.slice(0, 200).match(/\d[A-Za-z]|[A-Za-z]\d|[a-z][A-Z](?![a-z]{2})/g)?.length ?? 0;
  return value.length >= 16 && changes >= 3;
}
