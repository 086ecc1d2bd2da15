export type SearchParams = Record<string, string | string[] | undefined>;

export interface PageInput {
  searchParams: Promise<SearchParams>;
}

/** A query parameter's first value; undefined when it is missing or empty. */
export function param(params: SearchParams, name: string): string | undefined {
  return [params[name]].flat()[0] || undefined;
}

export function field(form: FormData, name: string): string {
  const value = form.get(name);
  return typeof value === "string" ? value : "";
}

/** The path, if a browser would stay on this site when sent there; otherwise the inbox. */
export function localPath(path: string | undefined): string {
  const base = "http://holdpoint.invalid";
  if (!path?.startsWith("/") || !URL.canParse(path, base)) return "/";
  const url = new URL(path, base);
  // Resolving `/.//host` leaves a path that names another host when it is read again.
  return url.origin === base && !url.pathname.startsWith("//") ? url.pathname + url.search : "/";
}

/** The path with those parameters that have a value. */
export function withQuery(path: string, params: Record<string, string | undefined>): string {
  const query = new URLSearchParams();
  for (const [name, value] of Object.entries(params)) if (value) query.set(name, value);
  return query.size > 0 ? `${path}?${query}` : path;
}
