import type { Readable } from "node:stream";
import { isObject, parsed } from "../../fields";
import { HOSTS, type Host, type HostName } from "./hosts";

/** What a host wrote to the hook. */
export interface Event {
  fields: Record<string, unknown>;
  /** Each field's JSON as it was written, since `JSON.parse` rounds long numbers. */
  written: Map<string, string>;
}

export interface ToolCall {
  action: string;
  /** JSON. */
  payload: string;
  context: { cwd: string; projectRoot: string };
  run: string | undefined;
  /** Gemini CLI gives none. */
  callId: string | undefined;
  /** It came as an object, with the one event whose answer can carry another. */
  isReplaceable: boolean;
}

export interface ToolResult {
  ok: boolean;
  /** JSON. */
  text: string;
}

const MAX_INPUT_BYTES = 128 * 1024 * 1024;
/** Cursor has these beside its general events. */
const CURSOR_BEFORE = ["beforeShellExecution", "beforeMCPExecution"];
const CURSOR_AFTER = ["afterShellExecution", "afterMCPExecution"];
const AFTER_EVENTS = [...Object.values(HOSTS).flatMap(({ after }) => after), ...CURSOR_AFTER];

function textOf(value: unknown): string | undefined {
  return typeof value === "string" && value !== "" ? value : undefined;
}

/** `json` is a valid object, so its punctuation says all. Loading a parser would slow every call. */
export function membersOf(json: string): Map<string, string> {
  const members = new Map<string, string>();
  let [depth, inString, start, colon] = [0, false, json.indexOf("{"), -1];
  for (const { 0: mark, index } of json.matchAll(/\\.|["{}[\]:,]/g)) {
    if (mark === '"') inString = !inString;
    if (inString) continue;
    if (depth === 1 && mark === ":") colon = index;
    if (depth === 1 && (mark === "," || mark === "}") && colon > start) {
      members.set(JSON.parse(json.slice(start + 1, colon)), json.slice(colon + 1, index));
      start = index;
    }
    if (mark === "{" || mark === "[") depth++;
    if (mark === "}" || mark === "]") depth--;
  }
  return members;
}

function readAll(input: Readable): Promise<Buffer> {
  const pieces: Buffer[] = [];
  let size = 0;
  return new Promise((resolve, reject) => {
    input.on("error", reject).on("end", () => resolve(Buffer.concat(pieces)));
    input.on("data", (piece: Buffer) => {
      size += piece.length;
      if (size > MAX_INPUT_BYTES) reject(new Error("The input is larger than 128 MiB."));
      else pieces.push(piece);
    });
  });
}

export async function readEvent(input: Readable): Promise<Event> {
  const text = new TextDecoder("utf-8", { fatal: true }).decode(await readAll(input));
  const fields = parsed(text);
  if (!isObject(fields)) throw new Error("The input is not a JSON object.");
  if (typeof (fields.hook_event_name ?? "") !== "string") throw new Error("The input's hook_event_name is not text.");
  return { fields, written: membersOf(text) };
}

export function isAfter({ fields }: Event): boolean {
  return AFTER_EVENTS.includes(String(fields.hook_event_name));
}

/** Cursor also runs the hooks in Claude Code's settings, and speaks its own protocol to them. */
export function senderOf({ fields }: Event, named: HostName): HostName {
  return "cursor_version" in fields ? "cursor" : named;
}

function payloadOf({ fields, written }: Event): string {
  const input = fields.tool_input;
  if (isObject(input)) return written.get("tool_input") as string;
  if (typeof input === "string" && isObject(parsed(input))) return input;
  if (typeof input === "string" && input.startsWith("*** Begin Patch")) return JSON.stringify({ input });
  throw new Error("The input's tool_input is not an object.");
}

function contextOf({ fields }: Event, { rootVariable }: Host): ToolCall["context"] {
  const roots = Array.isArray(fields.workspace_roots) ? fields.workspace_roots.filter(textOf).map(String) : [];
  const cwd = textOf(fields.cwd) ?? roots[0] ?? process.cwd();
  const named = roots.find((root) => `${cwd}/`.startsWith(`${root}/`)) ?? roots[0];
  return { cwd, projectRoot: named ?? textOf(rootVariable && process.env[rootVariable]) ?? cwd };
}

export function toolCallOf(event: Event, hostName: HostName): ToolCall {
  const { fields } = event;
  const host: Host = HOSTS[hostName];
  const name = String(fields.hook_event_name ?? host.before);
  const known = [host.before, ...host.after, ...(hostName === "cursor" ? [...CURSOR_BEFORE, ...CURSOR_AFTER] : [])];
  if (!known.includes(name)) throw new Error(`${JSON.stringify(name)} is not a tool event of ${hostName}.`);
  const isShell = name.endsWith("ShellExecution") && typeof fields.command === "string";
  const action = isShell ? "Shell" : textOf(fields.tool_name);
  if (!action) throw new Error("The input has no tool_name.");
  return {
    action,
    payload: isShell ? JSON.stringify({ command: fields.command }) : payloadOf(event),
    context: contextOf(event, host),
    run: textOf(process.env.HOLDPOINT_RUN) ?? textOf(fields.conversation_id) ?? textOf(fields.session_id),
    callId: textOf(fields.tool_use_id),
    isReplaceable: name === host.before && isObject(fields.tool_input),
  };
}

export function toolResultOf({ fields, written }: Event): ToolResult {
  if (String(fields.hook_event_name).endsWith("Failure"))
    return { ok: false, text: written.get("error") ?? written.get("error_message") ?? '"The tool failed."' };
  // Cursor wraps JSON in a string, whose escapes would hide words from the injection check.
  const wrapped = textOf(fields.tool_output ?? fields.result_json);
  if (wrapped) return { ok: true, text: isObject(parsed(wrapped)) ? wrapped : JSON.stringify(wrapped) };
  const failed = fields.hook_event_name === "AfterTool" && isObject(fields.tool_response) && fields.tool_response.error;
  return {
    ok: !failed,
    text: written.get("tool_response") ?? written.get("tool_output") ?? written.get("output") ?? "null",
  };
}
