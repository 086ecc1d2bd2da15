import { existsSync, readFileSync } from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import type { ConnectionOptions } from "node:tls";
import pg from "pg";
import { Problem } from "@/lib/model/problem";

const TLS_PARAMETERS = ["ssl", "sslmode", "sslrootcert", "sslcert", "sslkey", "uselibpqcompat"];

function invalid(detail: string): Problem {
  return new Problem("unusable_database", `Cannot open the PostgreSQL database: ${detail}`);
}

/** The driver lets a URL's TLS parameters override the options that it is given, so they are taken out. */
function splitTlsParameters(url: string): { connectionString: string; parameters: URLSearchParams } {
  const [, address = url, query = ""] = /^([^?]*)\?(.*)$/s.exec(url) ?? [];
  const others = query.split("&").filter((pair) => !TLS_PARAMETERS.includes(pair.replace(/=.*/s, "")));
  return { connectionString: `${address}?${others.join("&")}`, parameters: new URLSearchParams(query) };
}

/**
 * The ways to connect that libpq would try for this URL, in its order. The driver's own reading of `sslmode` differs
 * from libpq's even in its compatibility mode, which has no fallback for `allow` and `prefer`.
 */
export function connectionCandidates(url: string): pg.ClientConfig[] {
  const { connectionString, parameters } = splitTlsParameters(url);
  const setting = (name: string): string | undefined =>
    parameters.get(name) || process.env[`PG${name.toUpperCase()}`] || undefined;
  const readSetting = (name: string): Buffer | undefined => {
    const file = setting(name);
    return file === undefined ? undefined : readFileSync(file);
  };
  const plain = { connectionString, ssl: false };
  if (new pg.Client(plain).host.startsWith("/")) return [plain];

  const usesSystemRoots = setting("sslrootcert") === "system";
  // `ssl` is the driver's own parameter, and keeps the driver's meanings.
  const driverMode = { true: "verify-full", 1: "verify-full", 0: "disable", "no-verify": "require" }[
    parameters.get("ssl") ?? ""
  ];
  const mode =
    parameters.get("sslmode") || driverMode || setting("sslmode") || (usesSystemRoots ? "verify-full" : "prefer");
  if (usesSystemRoots && mode !== "verify-full") throw invalid("sslrootcert=system needs sslmode=verify-full.");
  if (mode === "disable") return [plain];

  const defaultRoot = join(homedir(), ".postgresql", "root.crt");
  const ca = usesSystemRoots
    ? undefined
    : (readSetting("sslrootcert") ?? (existsSync(defaultRoot) ? readFileSync(defaultRoot) : undefined));
  const files = { ca, cert: readSetting("sslcert"), key: readSetting("sslkey") };
  const encrypted = (options: ConnectionOptions): pg.ClientConfig => ({
    connectionString,
    ssl: { ...files, ...options },
  });
  // With a root certificate at hand, every mode checks the chain. Only `verify-full` checks the host's name.
  const anyHost = encrypted({ rejectUnauthorized: ca !== undefined, checkServerIdentity: () => undefined });
  switch (mode) {
    case "allow":
      return [plain, anyHost];
    case "prefer":
      return [anyHost, plain];
    case "require":
      return [anyHost];
    case "no-verify":
      return [encrypted({ rejectUnauthorized: false })];
    case "verify-ca":
      if (ca) return [anyHost];
      throw invalid("sslmode=verify-ca needs a root certificate. Name its file in sslrootcert, or use verify-full.");
    case "verify-full":
      return [encrypted({ rejectUnauthorized: true })];
    default:
      throw invalid(`sslmode=${mode} is not one of disable, allow, prefer, require, verify-ca and verify-full.`);
  }
}
