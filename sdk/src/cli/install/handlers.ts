import type { JSONPath } from "jsonc-parser";
import { isObject } from "../../fields";
import { HOSTS, type HostName } from "../hook/hosts";
import { LAYOUTS } from "./layouts";
import type { SettingsFile } from "./settings-file";

export interface Handler {
  path: JSONPath;
  fields: Record<string, unknown>;
  command: string;
  matcher: unknown;
}

const OURS = /holdpoint-agent\S*\s+hook\s/;
/** How much longer than the hook the host waits. */
const MARGIN_SECONDS = 30;
const AFTER_TIMEOUT_SECONDS = 30;

function listAt(file: SettingsFile, path: JSONPath): unknown[] {
  const list = file.get(path);
  if (list === undefined || Array.isArray(list)) return list ?? [];
  throw file.broken(`${path.join(".")} is not a list`);
}

/** Holdpoint's handlers for an event. Throws if the hooks do not have the host's shape. */
export function findHandlers(file: SettingsFile, host: HostName, event: string): Handler[] {
  const hooks = file.get(["hooks"]);
  if (hooks !== undefined && !isObject(hooks)) throw file.broken("hooks is not an object");
  return listAt(file, ["hooks", event]).flatMap((entry, index) => {
    const at = ["hooks", event, index];
    const paths = LAYOUTS[host].grouped
      ? listAt(file, [...at, "hooks"]).map((_, inner) => [...at, "hooks", inner])
      : [at];
    return paths.flatMap((path) => {
      const fields = file.get(path);
      if (!isObject(fields) || typeof fields.command !== "string" || !OURS.test(fields.command)) return [];
      return { path, fields, command: fields.command, matcher: isObject(entry) ? entry.matcher : undefined };
    });
  });
}

function quoted(word: string): string {
  return /^[\w./:=@+-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`;
}

/** Adds the handlers, or brings them up to date where they stand. `words` start the hook. */
export function setHandlers(file: SettingsFile, host: HostName, words: string[], deadlineSeconds: number): void {
  const { grouped, unitsPerSecond, failClosed } = LAYOUTS[host];
  const { before, after } = HOSTS[host];
  const start = words.map(quoted).join(" ");
  const put = (event: string, command: string, seconds: number, more: object): void => {
    const fields = {
      ...(grouped && { type: "command" }),
      command,
      timeout: Math.ceil(seconds) * unitsPerSecond,
      ...more,
    };
    const present = findHandlers(file, host, event);
    for (const { path } of present) for (const [key, value] of Object.entries(fields)) file.set([...path, key], value);
    if (present.length === 0) file.set(["hooks", event, -1], grouped ? { hooks: [fields] } : fields);
  };
  if (host === "cursor" && file.get(["version"]) === undefined) file.set(["version"], 1);
  // The shell blocks even if the hook cannot start, which only Cursor's own switch is known to do in every release.
  const orBlock = host === "cursor" ? "" : " || exit 2";
  put(before, `${start} --deadline ${deadlineSeconds}${orBlock}`, deadlineSeconds + MARGIN_SECONDS, failClosed);
  for (const event of after) put(event, `${start} --after`, AFTER_TIMEOUT_SECONDS, {});
}
