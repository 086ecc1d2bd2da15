// The SDK's peer ranges admit every version, so that none blocks an install. Each adapter checks its own library.

/** Passes the version that the adapter was tested with, such as "1.7", and later ones with the same major number. */
export function requireVersion({ name, version }: { name: string; version: string }, tested: string): void {
  const [major, minor = 0] = version.split(".").map(Number);
  const [testedMajor, testedMinor = 0] = tested.split(".").map(Number);
  if (major === testedMajor && minor >= testedMinor) return;
  throw new TypeError(
    `Holdpoint cannot guard an agent on ${name} ${version}. This adapter needs ${name}@^${tested}: install that, or wrap each tool's function with Holdpoint.guard.`,
  );
}

/** An adapter works by overriding or calling these. If a release renamed one, an override would be skipped silently. */
export function requireMethods(owner: object, what: string, names: string[]): void {
  const missing = names.find((name) => typeof Reflect.get(owner, name) !== "function");
  if (missing === undefined) return;
  throw new TypeError(
    `Holdpoint cannot gate this ${what}: it has no \`${missing}\`. Install a version of its library that holdpoint-sdk's README lists.`,
  );
}
