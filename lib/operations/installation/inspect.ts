import { requireAdmin } from "@/lib/model/permissions";
import { iso, MINUTE } from "@/lib/model/time";
import type { Connector } from "@/lib/model/types/call";
import type { Actor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { activeAdmins } from "@/lib/records/identity/credentials";
import { listSetAside } from "@/lib/records/quarantine";
import { describeLeftOut } from "@/lib/records/tools";

export interface Finding {
  check: string;
  result: "ok" | "warning" | "failed";
  detail: string;
}

async function database({ store }: Gate): Promise<Finding> {
  const faults = await store.engine.check();
  await store.probe();
  const detail =
    faults.join(" ") || `${store.engine.name === "sqlite" ? "SQLite" : "PostgreSQL"} is sound and takes writes.`;
  return { check: "database", result: faults.length > 0 ? "failed" : "ok", detail };
}

/** A server retries such a row each minute, so an older failure is of one that is gone, or was skipped. */
const STILL_FAILING_MS = 5 * MINUTE;

async function setAsideFindings({ store, now }: Gate): Promise<Finding[]> {
  return (await listSetAside(store.read, now())).map(({ work, failedAt }) => ({
    check: "set aside",
    result: now() - failedAt < STILL_FAILING_MS ? "failed" : "warning",
    detail: `Holdpoint could not ${work}, last at ${iso(failedAt)}. The server's log has the error.`,
  }));
}

async function connectorFindings({ transports }: Gate, connector: Connector): Promise<Finding[]> {
  const check = `connector ${connector.name}`;
  const missing = transports.missingSecrets(connector);
  if (missing.length > 0) return [{ check, result: "failed", detail: `Not set in this shell: ${missing.join(", ")}.` }];
  const { ok, detail } = await transports.probe(connector);
  const lastList = { maxAgeMs: Infinity, patienceMs: 0 };
  const listing = ok && connector.type === "mcp" ? await transports.tools?.(connector, lastList) : undefined;
  const leftOut = describeLeftOut(connector.name, listing ?? {});
  return [
    { check, result: ok ? "ok" : "failed", detail },
    ...leftOut.map((detail): Finding => ({ check, result: "warning", detail })),
  ];
}

/** An address that nobody set only means that no server is running, which a command does not need. */
async function address({ publicUrl }: Gate, isSet: boolean): Promise<Finding> {
  const finding = (result: Finding["result"], detail: string): Finding => ({
    check: "public URL",
    result,
    detail: `${publicUrl} ${detail}`,
  });
  try {
    const reply = await fetch(`${publicUrl}/api/v1/health`, { redirect: "manual", signal: AbortSignal.timeout(5000) });
    if ((await reply.text()) !== '{"status":"ok"}')
      return finding("failed", `answers ${reply.status}, and not as a healthy Holdpoint does.`);
  } catch (error) {
    const { message, cause } = error as Error;
    const why = (cause as NodeJS.ErrnoException | undefined)?.code ?? message;
    return finding(isSet ? "failed" : "warning", `does not answer (${why}). Is the server running?`);
  }
  const exposed = /^http:\/\/(?!(localhost|127\.[\d.]+|\[::1\])(:|$))/.test(publicUrl);
  return exposed
    ? finding("warning", "answers, but keys and passwords travel unencrypted. Put TLS in front.")
    : finding("ok", "answers.");
}

/** Looks at everything that a working gate needs, with no effect on any target. */
export async function inspectInstallation(
  gate: Gate,
  actor: Actor,
  { addressIsSet }: { addressIsSet: boolean },
): Promise<Finding[]> {
  requireAdmin(actor);
  const { policy, policyVersion, paused } = await gate.config.current();
  const findings = [await database(gate), ...(await setAsideFindings(gate))];
  const warn = (check: string, detail: string): number => findings.push({ check, result: "warning", detail });
  if (policyVersion === 0) warn("policy", "None has been applied, so every request is held.");
  else findings.push({ check: "policy", result: "ok", detail: `Version ${policyVersion}.` });
  if (paused) warn("pause", "Nothing runs until `holdpoint resume`.");
  if ((await activeAdmins(gate.store.read)).length === 0)
    warn("people", "There is no admin. `holdpoint serve` prints the link that creates one.");
  const connectors = [...policy.connectors.values()].map((connector) => connectorFindings(gate, connector));
  return findings.concat(...(await Promise.all([...connectors, address(gate, addressIsSet)])));
}
