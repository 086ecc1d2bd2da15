import { describe, expect, test } from "vitest";
import { HOUR, MINUTE } from "@/lib/model/time";
import { large, startTeam, yes } from "@/tests/deciding/support";
import { ENGINES } from "@/tests/support/engines";
import { usageOf } from "./support";

describe.each(ENGINES)("usage figures of a team on %s", (engine) => {
  test("an edited request with two approvers counts once, at its edited cost, also after its erasure", async () => {
    const team = await startTeam(engine, [large("approvals: 2")]);
    const { agent, finance, controller, boss, clock } = team;
    const figures = () => usageOf(boss, "days=2");
    const held = await team.pay(5000);
    clock.advance(HOUR);
    const edited = (await yes(finance, held, { amount: 4000 })).body;
    expect(await figures()).toMatchObject({ requests: { held: 1, approved: 0 }, decisions: { medianMs: null } });

    clock.advance(3 * MINUTE);
    await yes(controller, edited);
    expect((await agent.get(`/requests/${held.id}?wait=20`)).body.status).toBe("completed");
    await team.page("eraseRequest", boss, { id: held.id, confirm: true });
    expect(await figures()).toMatchObject({
      requests: { submitted: 1, held: 1, approved: 1, completed: 1 },
      actionCost: 4000,
      // The middle of the bucket from 2 to 5 minutes: the edit was a new question.
      decisions: { approved: 1, medianMs: 3.5 * MINUTE },
    });
  });
});
