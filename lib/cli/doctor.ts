import { absenceText } from "@/lib/model/erasure";
import { Problem } from "@/lib/model/problem";
import type { Verification } from "@/lib/model/types/audit";
import type { Actor } from "@/lib/model/types/identity";
import { inspectCheckpoints } from "@/lib/operations/audit/inspect-checkpoints";
import { verifyAudit } from "@/lib/operations/audit/verify";
import { inspectProvider } from "@/lib/operations/identity/inspect-provider";
import { requireWayIn } from "@/lib/operations/identity/require-way-in";
import { type Finding, inspectInstallation } from "@/lib/operations/installation/inspect";
import { inspectChannels } from "@/lib/operations/notify/inspect";
import type { Gate } from "@/lib/records/gate";
import { readProvider } from "@/lib/server/provider-settings";
import type { Output } from "./output";
import { withGate } from "./with-gate";

async function signInFindings(gate: Gate, actor: Actor): Promise<Finding[]> {
  const check = "single sign-on";
  try {
    gate.provider = readProvider(process.env);
    await requireWayIn(gate);
  } catch (error) {
    if (!(error instanceof Problem) || error.code !== "invalid_input") throw error;
    return [{ check, result: "failed", detail: error.message }];
  }
  const verdict = await inspectProvider(gate, actor);
  return verdict ? [{ check, ...verdict }] : [];
}

function chainFinding(chain: Verification): Omit<Finding, "check"> {
  if (!chain.ok) return { result: "failed", detail: chain.problem };
  const whole = `Whole. Entries: ${chain.entries}.`;
  if (chain.absent === 0) return { result: "ok", detail: whole };
  return { result: "warning", detail: `${whole} ${absenceText(chain)}` };
}

async function examine(): Promise<Finding[]> {
  try {
    return await withGate(async (gate, actor) => {
      const findings = await inspectInstallation(gate, actor, { addressIsSet: Boolean(process.env.HOLDPOINT_URL) });
      findings.push(...(await inspectChannels(gate, actor)));
      findings.push(...(await signInFindings(gate, actor)));
      findings.push({ check: "checkpoints", ...(await inspectCheckpoints(gate, actor)) });
      return findings.toSpliced(1, 0, { check: "audit chain", ...chainFinding(await verifyAudit(gate, actor)) });
    });
  } catch (error) {
    if (!(error instanceof Problem) || error.code === "invalid_input") throw error;
    return [{ check: "database", result: "failed", detail: String(error.cause ?? error.message) }];
  }
}

export async function doctor(): Promise<Output> {
  const checks = await examine();
  const ok = checks.every(({ result }) => result !== "failed");
  const text = checks.map(({ check, result, detail }) => `${result.padEnd(8)}${check}: ${detail}`).join("\n");
  return { json: { ok, checks }, text, failed: !ok };
}
