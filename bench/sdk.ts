// The built SDK against bare HTTP calls that do the same: submit with a claim, then report the result.
import { randomUUID } from "node:crypto";
import { Holdpoint } from "holdpoint-sdk";
import { connectAs, REQUESTS, requestIn } from "./connection";
import { allowedCalls, policyFor } from "./mail";
import { inTurns, report } from "./measure";
import { type Options, startGate } from "./stage";

export async function sdk(options: Options): Promise<void> {
  const server = await startGate(policyFor());
  const { key } = await server.addAgent("bench");
  const call = allowedCalls(options, "web.search");
  const search = new Holdpoint({ url: server.url, key }).guard("web.search", () => ({ hits: 3 }));
  const agent = connectAs(server.url, key);
  const [bare, guarded] = await inTurns(900, [
    async (round) => {
      const claim = randomUUID();
      const { id } = requestIn(await agent.post(REQUESTS, { ...call(2 * round), claim }, "executing"));
      await agent.post(`${REQUESTS}/${id}/result`, { claim, ok: true, result: { hits: 3 } }, "completed");
    },
    async (round) => {
      const { payload, run } = call(2 * round + 1);
      const outcome = await search(payload, { run });
      if (!outcome.ok) throw new Error(outcome.message);
    },
  ]);
  agent.close();
  report("An allowed call through the SDK, with its result reported", guarded, "ms");
  report("The same by bare HTTP", bare, "ms");
}
