import { homedir } from "node:os";
import { join } from "node:path";
import type { HostName } from "../hook/hosts";

/** How a host keeps its hooks. */
export interface Layout {
  folder: string;
  file: string;
  userFolder(env: NodeJS.ProcessEnv): string | undefined;
  /** Its handlers stand in groups, as `{matcher, hooks: [handler]}`. */
  grouped: boolean;
  /** Its time-outs in a second, and the one that it takes when none is set, in seconds. */
  unitsPerSecond: number;
  defaultTimeoutSeconds: number;
  /** What makes it block when the hook itself fails. */
  failClosed: Record<string, unknown>;
  readsComments: boolean;
  /** What the user has yet to do. */
  next: string;
}

const NESTED = {
  grouped: true,
  unitsPerSecond: 1,
  defaultTimeoutSeconds: 600,
  failClosed: { onFailure: "block" },
  readsComments: false,
};

export const LAYOUTS: Record<HostName, Layout> = {
  "claude-code": {
    ...NESTED,
    folder: ".claude",
    file: "settings.json",
    userFolder: (env) => env.CLAUDE_CONFIG_DIR,
    next: "Restart Claude Code; /hooks should list the hook.",
  },
  codex: {
    ...NESTED,
    folder: ".codex",
    file: "hooks.json",
    userFolder: (env) => env.CODEX_HOME,
    next: "Start Codex and trust the hook under /hooks. Until you do, Codex skips it.",
  },
  cursor: {
    folder: ".cursor",
    file: "hooks.json",
    userFolder: () => undefined,
    grouped: false,
    unitsPerSecond: 1,
    defaultTimeoutSeconds: 30,
    failClosed: { failClosed: true },
    readsComments: false,
    next: "Restart Cursor.",
  },
  gemini: {
    folder: ".gemini",
    file: "settings.json",
    userFolder: (env) => env.GEMINI_CLI_HOME && join(env.GEMINI_CLI_HOME, ".gemini"),
    grouped: true,
    unitsPerSecond: 1000,
    defaultTimeoutSeconds: 60,
    failClosed: {},
    readsComments: true,
    next: "Restart Gemini CLI. It skips a project's hooks in a folder that you have not trusted.",
  },
};

export function userFolder(host: HostName): string {
  return LAYOUTS[host].userFolder(process.env) || join(homedir(), LAYOUTS[host].folder);
}

export function projectFolder(host: HostName): string {
  return join(process.cwd(), LAYOUTS[host].folder);
}

export function settingsPath(host: HostName, { user, local }: { user?: boolean; local?: boolean }): string {
  if (local && (user || host !== "claude-code")) throw new Error("--local is for a Claude Code project only.");
  return join(user ? userFolder(host) : projectFolder(host), local ? "settings.local.json" : LAYOUTS[host].file);
}
