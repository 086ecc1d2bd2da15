import { isIPv6 } from "node:net";
import { join, resolve } from "node:path";
import * as z from "zod";
import type { Location } from "@/db/store";
import { parseInput } from "@/lib/model/input";
import type { SigningFiles } from "@/lib/records/checkpoints/files";

export interface Settings {
  location: Location;
  host: string;
  port: number;
  /** HOLDPOINT_URL, without a slash at the end. */
  publicUrl: string | undefined;
  /** The addresses and ranges whose `X-Forwarded-For` is believed. */
  trustedProxies: string[];
  logLevel: string;
  /** Whether people may sign in with a password. */
  passwords: boolean;
  signingFiles: SigningFiles;
  dataFolder: string;
  /** Where the connectors' secrets come from. */
  env: NodeJS.ProcessEnv;
}

export const databaseUrl = z.string().regex(/^postgres(ql)?:\/\//, "must begin with postgres:// or postgresql://");

const addressOrRange = z.union([z.ipv4(), z.ipv6(), z.cidrv4(), z.cidrv6()]);

const variables = z.object({
  HOLDPOINT_DATA: z.string().default("data"),
  HOLDPOINT_DATABASE_URL: databaseUrl.optional(),
  HOLDPOINT_HOST: z.string().default("127.0.0.1"),
  PORT: z.coerce.number("must be a port number").int().min(0).max(65_535).default(3000),
  HOLDPOINT_URL: z
    .url({ protocol: /^https?$/, error: "must be an address such as https://gate.example.com", abort: true })
    .transform((text) => new URL(text))
    .refine(
      (url) => url.href === `${url.origin}/`,
      "must have no path, query or login: give Holdpoint a host of its own",
    )
    .optional(),
  HOLDPOINT_TRUSTED_PROXIES: z
    .string()
    .transform((text) => text.split(/[\s,]+/).filter(Boolean))
    .refine(
      (entries) => entries.every((entry) => addressOrRange.safeParse(entry).success),
      "must be IP addresses or ranges with commas between them, such as 127.0.0.1,10.0.0.0/8",
    )
    .default([]),
  HOLDPOINT_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
  HOLDPOINT_PASSWORD_SIGN_IN: z.enum(["on", "off"]).default("on"),
  HOLDPOINT_CHECKPOINT_KEY: z.string().optional(),
});

/** Reads the environment, where an empty variable is an unset one. */
export function readSettings(env: NodeJS.ProcessEnv): Settings {
  const set = parseInput(variables, Object.fromEntries(Object.entries(env).filter(([, value]) => value !== "")));
  const url = set.HOLDPOINT_DATABASE_URL;
  const folder = resolve(set.HOLDPOINT_DATA);
  return {
    location: url ? { url } : { file: join(folder, "holdpoint.db") },
    host: set.HOLDPOINT_HOST,
    port: set.PORT,
    publicUrl: set.HOLDPOINT_URL?.origin,
    trustedProxies: set.HOLDPOINT_TRUSTED_PROXIES,
    logLevel: set.HOLDPOINT_LOG_LEVEL,
    passwords: set.HOLDPOINT_PASSWORD_SIGN_IN === "on",
    signingFiles: {
      key: resolve(set.HOLDPOINT_CHECKPOINT_KEY ?? join(folder, "checkpoint.key")),
      last: join(folder, "last-checkpoint.txt"),
    },
    dataFolder: folder,
    env,
  };
}

/** How a browser on this machine reaches a server that listens there. */
export function localUrl(host: string, port: number): string {
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${isIPv6(reachable) ? `[${reachable}]` : reachable}:${port}`;
}
