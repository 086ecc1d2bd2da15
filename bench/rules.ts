// A submission under 1,000 rules against one under 10, and what saving a policy costs those who submit meanwhile.
import { connectAs, REQUESTS } from "./connection";
import { heldLoad, mail, policyFor } from "./mail";
import { inTurns, rateOf, report, reportRatio, slowestDuring } from "./measure";
import { startGate } from "./stage";

const KINDS: Record<string, (n: number) => string> = {
  "on other actions": (n) => `action: tool${n}.call, when: "payload.amount > ${n}", effect: hold`,
  "with payload.to == '…'": (n) => `action: email.send, when: "payload.to == 'p${n}@example.net'", effect: block`,
  "with in, endsWith, && and ||": (n) =>
    `action: email.send, effect: ${["allow", "hold", "block"][n % 3]}, when: "${
      [
        `payload.to in ['a${n}@example.net', 'b${n}@example.net']`,
        `payload.to.endsWith('@d${n}.example.net')`,
        `payload.to == 'c${n}@example.net' && size(payload.body) > ${n}`,
        `payload.subject.startsWith('Case ${n}:') || payload.to == 'e${n}@example.net'`,
      ][n % 4]
    }"`,
};

/** The ordinary policy ends with four rules. */
function withRules(count: number, rule: (n: number) => string): string {
  return policyFor() + Array.from({ length: count - 4 }, (_, n) => `  - {id: r${n}, ${rule(n)}}\n`).join("");
}

const WINDOW = 100_000;

export async function rules(): Promise<void> {
  const servers = [await startGate(policyFor()), await startGate(policyFor())];
  const keys = [(await servers[0].addAgent("bench")).key, (await servers[1].addAgent("bench")).key];
  let n = 0;
  const submitter = (side: number): (() => Promise<unknown>) => {
    const agent = connectAs(servers[side].url, keys[side]);
    return () => agent.post(REQUESTS, mail(--n), "pending_approval");
  };
  const saving = (policy: string): Promise<number> =>
    slowestDuring(() => servers[1].applyPolicy(policy).then(submitter(1)), submitter(1));

  for (const [name, rule] of Object.entries(KINDS)) {
    await servers[0].applyPolicy(withRules(10, rule));
    const slowest = await saving(withRules(1000, rule));
    reportRatio(`1,000 rules ${name} against 10`, await inTurns(900, [submitter(0), submitter(1)]), 1.5);
    report(`Slowest submission while 1,000 rules ${name} are saved`, slowest, "ms", { atMost: 1000 });
  }

  await servers[1].applyPolicy(policyFor());
  await rateOf(heldLoad(servers[1], keys[1]), 128, (sent) => sent < WINDOW);
  const limited = policyFor().replace("limits:", "limits:\n  - {id: daily, max: 10000000, per: 24h}");
  report("Slowest submission while a limit is added over 100,000 requests", await saving(limited), "ms", {
    atMost: 250,
  });
}
