import { operationsFor } from "@/lib/server/operations";
import { startGate } from "@/tests/support/gate";

/** A gate, with the pages' operations as an admin calls them. They return their value, or throw their problem. */
export async function startEditor(engine, policy = "default: hold\nbreaker: off\n", env = {}) {
  const gate = await startGate(engine, { policy, env });
  const admin = await gate.addUser("admin@example.com", "admin");
  const operations = operationsFor(gate.gate, (error) => gate.faults.push(error));
  const as = (actor) =>
    Object.fromEntries(
      Object.keys(operations).map((name) => [
        name,
        async (input = {}) => {
          const answer = await operations[name](actor, input);
          if (!answer.ok) throw answer.problem;
          return answer.value;
        },
      ]),
    );
  /** Submits each payload in a run of its own, and has the reviewer decide it. */
  let runs = 0;
  const decide = async (decision, action, payloads, agent = gate.agent) => {
    const requests = [];
    for (const payload of payloads) {
      const request = await agent.submit({ action, payload, run: `run-${runs++}`, context: { cwd: "/srv/shop" } });
      await gate.reviewer[decision](request);
      requests.push(request);
    }
    return requests;
  };
  return { ...gate, admin, as, editor: as(admin.actor), decide, policy };
}

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
