// Each host reads several settings files, and any of them can switch the hook off.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { fieldsOf } from "../../fields";
import type { HostName } from "../hook/hosts";
import type { Handler } from "./handlers";
import { projectFolder, userFolder } from "./layouts";
import { SettingsFile } from "./settings-file";

interface Switch {
  /** From the lowest precedence to the highest. The last file that has the setting decides. */
  files: string[];
  /** The setting, and then any older name for it. */
  keys: string[];
  off: boolean;
}

const IS_MAC = process.platform === "darwin";

function readSetting(path: string, key: string): unknown {
  if (!path.endsWith(".toml")) return new SettingsFile(path).get(key.split("."));
  if (!existsSync(path)) return undefined;
  try {
    const table: unknown = parseToml(new TextDecoder().decode(readFileSync(path)), { integersAsBigInt: "asNeeded" });
    return key.split(".").reduce((value, name) => fieldsOf(value)[name], table);
  } catch (error) {
    throw new Error(`${path} cannot be used: ${(error as Error).message.split("\n")[0]}. Nothing was changed.`);
  }
}

function claudeSwitches(): Switch[] {
  const folder = IS_MAC ? "/Library/Application Support/ClaudeCode" : "/etc/claude-code";
  const dropIns = join(folder, "managed-settings.d");
  const added = existsSync(dropIns) ? readdirSync(dropIns).filter((name) => name.endsWith(".json")) : [];
  const managed = [join(folder, "managed-settings.json"), ...added.sort().map((name) => join(dropIns, name))];
  const own = [
    join(userFolder("claude-code"), "settings.json"),
    ...["settings.json", "settings.local.json"].map((name) => join(projectFolder("claude-code"), name)),
  ];
  return [
    { files: [...own, ...managed], keys: ["disableAllHooks"], off: true },
    { files: managed, keys: ["allowManagedHooksOnly"], off: true },
  ];
}

function codexSwitches(): Switch[] {
  const configs = ["/etc/codex", userFolder("codex"), projectFolder("codex")].map((at) => join(at, "config.toml"));
  const requirements = "/etc/codex/requirements.toml";
  return [
    { files: [...configs, requirements], keys: ["features.hooks", "features.codex_hooks"], off: false },
    { files: [requirements], keys: ["allow_managed_hooks_only"], off: true },
  ];
}

function geminiFiles(): string[] {
  const folder = IS_MAC ? "/Library/Application Support/GeminiCli" : "/etc/gemini-cli";
  return [
    process.env.GEMINI_CLI_SYSTEM_DEFAULTS_PATH || join(folder, "system-defaults.json"),
    ...[userFolder("gemini"), projectFolder("gemini")].map((at) => join(at, "settings.json")),
    process.env.GEMINI_CLI_SYSTEM_SETTINGS_PATH || join(folder, "settings.json"),
  ];
}

const SWITCHES: Record<HostName, () => Switch[]> = {
  "claude-code": claudeSwitches,
  codex: codexSwitches,
  cursor: () => [],
  gemini: () => [{ files: geminiFiles(), keys: ["hooksConfig.enabled"], off: false }],
};

function findOff({ files, keys, off }: Switch): string[] {
  const settings = files
    .toReversed()
    .flatMap((path) => keys.map((key) => ({ path, key, value: readSetting(path, key) })));
  const deciding = settings.find(({ value }) => value !== undefined);
  return deciding?.value === off ? [`${deciding.key} is ${off} in ${deciding.path}, which switches the hook off.`] : [];
}

/** Gemini CLI's `/hooks disable` lists a hook by its name, or else by its command. */
function findDisabled(handlers: Handler[]): string[] {
  const names = handlers.map(({ fields, command }) => fields.name ?? command);
  return geminiFiles()
    .filter((path) => [readSetting(path, "hooksConfig.disabled") ?? []].flat().some((name) => names.includes(name)))
    .map((path) => `hooksConfig.disabled in ${path} lists the hook, which switches it off.`);
}

/** One sentence for each setting that keeps the host from running these handlers in the current folder. */
export function findSwitchesOff(host: HostName, handlers: Handler[]): string[] {
  return [...SWITCHES[host]().flatMap(findOff), ...(host === "gemini" ? findDisabled(handlers) : [])];
}
