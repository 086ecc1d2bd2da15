import { describe, expect, test } from "vitest";
import { changeRole } from "@/lib/operations/identity/change-role";
import { revokeUser } from "@/lib/operations/identity/revoke-user";
import { signInByProvider } from "@/lib/operations/identity/sign-in-by-provider";
import { readProvider } from "@/lib/server/provider-settings";
import { DEPLOY, expectProblem } from "@/tests/api/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI } from "@/tests/support/gate";
import { idsOf, large, startTeam } from "./support";

const email = "finance@example.com";
const provider = readProvider({
  HOLDPOINT_OIDC_ISSUER: "https://id.example.com",
  HOLDPOINT_OIDC_CLIENT_ID: "holdpoint",
  HOLDPOINT_OIDC_CLIENT_SECRET: "secret",
  HOLDPOINT_OIDC_REVIEWER_GROUPS: "reviewers",
  HOLDPOINT_OIDC_AUDITOR_GROUPS: "auditors",
});

async function takeRoles({ gate }, ...roles) {
  for (const role of roles) await changeRole(gate, CLI, { email, role });
}

async function joinGroups({ gate }, ...groups) {
  for (const group of groups) {
    const idToken = { sub: "1", email, email_verified: true, groups: [group] };
    await signInByProvider({ ...gate, provider }, { idToken, userInfo: {} });
  }
}

async function addAgain(team, role = "reviewer") {
  await revokeUser(team.gate, CLI, { email });
  return team.addUser(email, role);
}

const CHANGES = [
  ["revoked and added again", false, addAgain],
  ["an auditor for a while", false, (team) => takeRoles(team, "auditor", "admin")],
  ["added again as an auditor", false, (team) => addAgain(team, "auditor").then(() => takeRoles(team, "reviewer"))],
  ["out of their group for a while", false, (team) => joinGroups(team, "reviewers", "none", "reviewers")],
  ["in the auditors' group for a while", false, (team) => joinGroups(team, "auditors", "reviewers")],
  ["an admin for a while", true, (team) => takeRoles(team, "admin", "reviewer")],
  ["signed on through their group", true, (team) => joinGroups(team, "reviewers", "reviewers")],
];

describe.each(ENGINES)("an approval on %s", (engine) => {
  test.each(CHANGES)("of someone who was %s since still counts: %s", async (_, counts, change) => {
    const team = await startTeam(engine, [large("approvals: 2")]);
    const request = await team.pay(5000);
    await team.finance.approve(request);
    await change(team);
    expect((await team.agent.read(request.id)).approval.by).toEqual(counts ? [email] : []);
    const after = await team.controller.approve(request);
    expect(after.status === "pending_approval").toBe(!counts);
    expect(after.approval.by).toEqual([...(counts ? [email] : []), team.controller.email]);
  });

  test("can be given anew by someone who is back, whose inbox has just what they must approve again", async () => {
    const team = await startTeam(engine, [large("approvals: 2")]);
    const [before, since] = [await team.pay(5000), await team.pay(6000)];
    await team.finance.approve(before);
    const finance = await addAgain(team);
    await finance.approve(since);
    expect(idsOf(await team.page("listInbox", finance, { mine: true }))).toEqual([before.id]);
    expect((await finance.approve(before)).status).toBe("pending_approval");
    for (const request of [before, since]) {
      await team.controller.approve(request);
      expect((await team.agent.read(request.id, 30)).status).toBe("completed");
    }
  });

  test("that was the only one lets nothing start once its giver has been away", async () => {
    const team = await startTeam(engine);
    const claim = ({ id, digest }) => team.agent.post(`/requests/${id}/claim`, { claim: "c", digest });
    const request = await team.finance.approve(await team.agent.submit(DEPLOY));
    const finance = await addAgain(team);
    expectProblem(await claim(request), 409, "wrong_status", "approval_lapsed");
    await finance.approve(request);
    expect((await claim(request)).status).toBe(200);
  });

  test("that a retry gives counts for someone who is back", async () => {
    let status = 403;
    const team = await startTeam(engine, [], { handler: (_, response) => response.writeHead(status).end() });
    const request = await team.finance.approve(await team.pay(5));
    expect((await team.agent.read(request.id, 30)).status).toBe("failed");
    status = 200;
    await (await addAgain(team)).resolve(request, "retry");
    expect((await team.agent.read(request.id, 30)).status).toBe("completed");
  });
});
