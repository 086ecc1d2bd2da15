/** The name says whether the file is the whole log, which alone can be verified, and whether it has credentials. */
export function exportFileName(file: { format: string; filtered?: boolean; exact?: boolean }): string {
  const today = new Date().toISOString().slice(0, 10);
  return `holdpoint-audit-${today}${file.filtered ? "-filtered" : ""}${file.exact ? "-exact" : ""}.${file.format}`;
}
