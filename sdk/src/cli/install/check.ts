import { spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { HOSTS, type HostName, PROBE } from "../hook/hosts";
import { findHandlers, type Handler } from "./handlers";
import { LAYOUTS } from "./layouts";
import type { SettingsFile } from "./settings-file";
import { findSwitchesOff } from "./switches";

const PROBE_TIMEOUT_MS = 45_000;

function runAsHost(command: string, input: string): { status: number | null; stderr: string; said: string } {
  const { status, stderr, error } = spawnSync(command, {
    shell: true,
    input,
    encoding: "utf8",
    timeout: PROBE_TIMEOUT_MS,
  });
  const lines = (stderr ?? "").trim().split("\n");
  // Node puts a stack trace around the line that matters.
  const said = lines.find((line) => line.startsWith("Error")) || lines[0] || error?.message || "It said nothing.";
  return { status, stderr: stderr ?? "", said };
}

function faultsInSettings(host: HostName, { fields, command, matcher }: Handler): string[] {
  const { failClosed, unitsPerSecond, defaultTimeoutSeconds } = LAYOUTS[host];
  const deadline = Number(/--deadline[ =]+([\d.]+)/.exec(command)?.[1] ?? HOSTS[host].deadlineSeconds);
  const timeout = fields.timeout === undefined ? defaultTimeoutSeconds : Number(fields.timeout) / unitsPerSecond;
  const faults = Object.entries(failClosed)
    .filter(([key, value]) => fields[key] !== value)
    .map(([key, value]) => `The hook lacks "${key}": ${JSON.stringify(value)}.`);
  if (!(timeout > deadline))
    faults.push(`The host gives up after ${timeout} s, before the hook's deadline of ${deadline} s.`);
  if ((matcher && matcher !== "*" && matcher !== ".*") || fields.if)
    faults.push('The hook sees only some tools. Remove its "matcher" or "if".');
  if (fields.async) faults.push('The hook cannot block. Remove its "async".');
  return faults;
}

/** An exit code alone proves nothing: a command that cannot start may end with the same one. */
function faultsInGate(host: HostName, { command }: Handler): string[] {
  const event = {
    hook_event_name: HOSTS[host].before,
    session_id: `check-${randomUUID()}`,
    cwd: process.cwd(),
    tool_name: PROBE.tool,
    tool_input: {},
  };
  const { status, stderr, said } = runAsHost(command, JSON.stringify(event));
  if (status === 2 && stderr.includes(PROBE.answer)) return [];
  if (status === 2 && stderr.startsWith("Not run:")) return [`The hook blocks every call. ${said}`];
  return [`The hook does not start, or does not block: ${command}\n  ${said}`];
}

function faultsInReport({ command }: Handler, event: string): string[] {
  const { status, said } = runAsHost(command, JSON.stringify({ hook_event_name: event }));
  return status === 0 ? [] : [`The hook for ${event} does not start: ${command}\n  ${said}`];
}

/** Reads the settings as the host would, and runs the commands in them. One sentence for each fault. */
export function check(file: SettingsFile, host: HostName): string[] {
  const { before, after } = HOSTS[host];
  const faults = findSwitchesOff(
    host,
    [before, ...after].flatMap((event) => findHandlers(file, host, event)),
  );
  for (const event of [before, ...after]) {
    const [handler, ...more] = findHandlers(file, host, event);
    if (!handler) faults.push(`There is no Holdpoint hook for ${event}.`);
    else if (more.length > 0) faults.push(`There are several Holdpoint hooks for ${event}. Keep one.`);
    else if (event === before) faults.push(...faultsInSettings(host, handler), ...faultsInGate(host, handler));
    else faults.push(...faultsInReport(handler, event));
  }
  return faults;
}
