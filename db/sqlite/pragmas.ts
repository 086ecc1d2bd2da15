/**
 * What every writing connection is set to. Each new request changes a page of its own in the index of equal requests,
 * so pages are small. So is the cache, because SQLite walks through all of it at the end of most commits.
 */
export function writerPragmas(throwAway: boolean): string {
  return `
    pragma page_size = 2048;
    pragma cache_size = -2000;
    pragma journal_mode = wal;
    pragma synchronous = ${throwAway ? "off" : "full"};
    pragma fullfsync = on;
    pragma secure_delete = on;
    pragma temp_store = memory;
    pragma wal_autocheckpoint = 32000;
    pragma journal_size_limit = 100000000;
  `;
}
