import { describe, expect, onTestFinished, test } from "vitest";
import { identityOf } from "@/lib/model/claims";
import { HOUR } from "@/lib/model/time";
import { listAudit } from "@/lib/operations/audit/list";
import { addToken } from "@/lib/operations/identity/add-token";
import { addUser } from "@/lib/operations/identity/add-user";
import { changeRole } from "@/lib/operations/identity/change-role";
import { identifySession } from "@/lib/operations/identity/identify-session";
import { inspectLink } from "@/lib/operations/identity/inspect-link";
import { listUsers } from "@/lib/operations/identity/list-users";
import { redeemLink } from "@/lib/operations/identity/redeem-link";
import { resetPassword } from "@/lib/operations/identity/reset-password";
import { revokeUser } from "@/lib/operations/identity/revoke-user";
import { signIn } from "@/lib/operations/identity/sign-in";
import { signInByProvider } from "@/lib/operations/identity/sign-in-by-provider";
import { readProvider } from "@/lib/server/provider-settings";
import { emptyInstallation } from "@/tests/operating/installation";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startGate, startNode } from "@/tests/support/gate";
import { startProvider } from "@/tests/support/provider";
import { PASSWORD } from "@/tests/support/server";

/** The server asks the provider nothing until someone signs in with a browser. */
const OIDC = {
  HOLDPOINT_OIDC_ISSUER: "https://id.example.com",
  HOLDPOINT_OIDC_CLIENT_ID: "holdpoint",
  HOLDPOINT_OIDC_CLIENT_SECRET: "private-secret",
};
const GROUPS = {
  HOLDPOINT_OIDC_ADMIN_GROUPS: "leads",
  HOLDPOINT_OIDC_REVIEWER_GROUPS: "Support Team, ops",
  HOLDPOINT_OIDC_AUDITOR_GROUPS: "staff",
};
const OFF = { HOLDPOINT_PASSWORD_SIGN_IN: "off" };
const tokenOf = (link) => new URL(link).searchParams.get("token");

async function start(engine, env = {}) {
  const world = await startGate(engine, { env: { ...OIDC, ...env } });
  const { gate } = world;
  const admission = (name, claims = {}) =>
    signInByProvider(gate, {
      idToken: { sub: name, email: `${name}@example.com`, email_verified: true, ...claims },
      userInfo: {},
    }) as Promise<{ session: string; denial?: string }>;
  /** The role with which they get in, or why they do not. */
  async function enter(name, claims = {}) {
    const { session, denial } = await admission(name, claims);
    return denial ?? (await identifySession(gate, { session })).role;
  }
  const entries = async (type) => (await listAudit(gate, CLI, {})).items.filter((entry) => entry.type === type);
  return { ...world, admission, enter, entries };
}

describe.each(ENGINES)("single sign-on on %s", (engine) => {
  test("an account goes to the first verified identity with its address, and to no other until a reset", async () => {
    const { gate, enter, entries, admission, clock } = await start(engine);
    const email = "boss@example.com";
    const { link } = await addUser(gate, CLI, { email, role: "auditor" });
    expect(await enter("boss", { email_verified: false })).toBe("unverified");
    expect(await enter("boss", { email: undefined })).toBe("no_address");
    expect(await enter("boss", { email: "Boss@Example.com" })).toBe("auditor");
    await expect(inspectLink(gate, { token: tokenOf(link) })).rejects.toMatchObject({ code: "invalid_link" });
    expect(await enter("successor", { email })).toBe("other_identity");
    expect(await enter("boss", { email: "reviewer@example.com" })).toBe("auditor");
    for (let tries = 0; tries < 3; tries++) expect(await enter("stranger")).toBe("not_invited");
    const codes = (await entries("user.sign_in_failed")).map(({ data }) => data.code);
    expect(codes).toEqual(["not_invited", "other_identity", "no_address", "unverified"]);

    await resetPassword(gate, CLI, { email });
    const { session } = await admission("successor", { email });
    clock.advance(11.9 * HOUR);
    expect(await identifySession(gate, { session })).toMatchObject({ email });
    clock.advance(0.2 * HOUR);
    expect(await identifySession(gate, { session })).toBeNull();
  });

  test("groups give the highest role, and leaving them ends sessions, tokens and the password", async () => {
    const { gate, enter, admission, api, entries } = await start(engine, GROUPS);
    const email = "member@example.com";
    expect(await enter("lead", { groups: ["staff", "leads"] })).toBe("admin");
    expect(await enter("outsider", { groups: ["leads"], email_verified: false })).toBe("unverified");
    expect(await enter("reviewer", { groups: ["unmapped"] })).toBe("reviewer");
    await addUser(gate, CLI, { email, role: "admin", password: PASSWORD });
    const { session } = await admission("member", { groups: ["Support Team"] });
    await expect(signIn(gate, { email, password: PASSWORD })).rejects.toMatchObject({ code: "unauthenticated" });
    await expect(changeRole(gate, CLI, { email, role: "admin" })).rejects.toThrow("follows their groups");
    const { token } = await addToken(gate, CLI, { email });
    expect(await enter("member", { groups: ["staff"] })).toBe("auditor");
    expect(await enter("member", { _claim_names: { groups: "src1" } })).toBe("too_many_groups");
    expect(await identifySession(gate, { session })).toMatchObject({ role: "auditor" });

    expect(await enter("member")).toBe("left_groups");
    expect([await identifySession(gate, { session }), (await api(token).get("/audit")).status]).toEqual([null, 401]);
    expect(await listUsers(gate, CLI)).toContainEqual(expect.objectContaining({ email, state: "left" }));
    expect(await entries("user.left_groups")).toMatchObject([{ data: { email, was: "auditor" } }]);
    expect(await enter("member", { groups: ["ops"] })).toBe("reviewer");
  });

  test("a revoked person stays out whatever their groups or new address, until they are added again", async () => {
    const { gate, enter } = await start(engine, GROUPS);
    const email = "member@example.com";
    await enter("member", { groups: ["ops"] });
    await enter("member");
    await revokeUser(gate, CLI, { email });
    expect(await enter("member", { groups: ["leads"] })).toBe("revoked");
    expect(await enter("member", { groups: ["leads"], email: "renamed@example.com" })).toBe("revoked");
    expect(await enter("new-subject", { groups: ["leads"], email })).toBe("revoked");
    await addUser(gate, CLI, { email, role: "auditor" });
    expect(await enter("member")).toBe("auditor");
  });

  test("the last admin keeps an invited role until another one can sign in, and never one that groups gave", async () => {
    const { gate, enter, entries } = await start(engine, { ...GROUPS, ...OFF });
    expect([await enter("dismissed", { groups: ["leads"] }), await enter("dismissed")]).toEqual([
      "admin",
      "left_groups",
    ]);
    await addUser(gate, CLI, { email: "lead@example.com", role: "admin" });
    expect(await enter("lead", { groups: ["ops"] })).toBe("admin");
    expect(await entries("user.last_admin_kept")).toHaveLength(1);
    const lead = { kind: "user", email: "lead@example.com", role: "admin" };
    await expect(revokeUser(gate, lead, { email: lead.email })).rejects.toMatchObject({ code: "last_admin" });
    await enter("boss", { groups: ["leads"] });
    expect(await enter("lead", { groups: ["ops"] })).toBe("reviewer");
  });

  test("a role that groups gave outlasts neither a new password nor the mapping", async () => {
    const { gate, enter } = await start(engine, GROUPS);
    for (const name of ["forgetful", "contractor"]) await enter(name, { groups: ["ops"] });
    const email = "forgetful@example.com";
    const { link } = await resetPassword(gate, CLI, { email });
    await redeemLink(gate, { token: tokenOf(link), password: PASSWORD });
    expect(await enter("forgetful")).toBe("left_groups");
    await expect(signIn(gate, { email, password: PASSWORD })).rejects.toMatchObject({ code: "unauthenticated" });
    gate.provider = readProvider(OIDC);
    expect(await enter("contractor")).toBe("left_groups");
  });

  test.each([[["staff"]], [[]]])("a reviewer's grants end when their groups become %j", async (groups) => {
    const { gate, enter, api, agent } = await start(engine, GROUPS);
    await enter("member", { groups: ["ops"] });
    const member = api((await addToken(gate, CLI, { email: "member@example.com" })).token);
    const { id, digest } = await member.approve(await agent.submit({ action: "send", payload: { n: 1 } }));
    await member.post("/grants", { request: id, digest, free: ["/payload/n"] });
    await enter("member", { groups: ["ops"] });
    const granted = await agent.submit({ action: "send", payload: { n: 2 } });
    expect(granted.status).toBe("approved");
    await enter("member", { groups });
    expect((await agent.read(granted.id)).status).toBe("pending_approval");
    expect((await agent.submit({ action: "send", payload: { n: 3 } })).status).toBe("pending_approval");
  });

  test("switching passwords off closes passwords, links and their sessions, and needs an admin's way in", async () => {
    const { gate, env, clock, enter } = await start(engine);
    const email = "boss@example.com";
    await expect(startNode({ ...env, ...OFF }, clock)).rejects.toThrow("no admin could sign in");
    await addUser(gate, CLI, { email, role: "admin", password: PASSWORD });
    const { link } = await addUser(gate, CLI, { email: "new@example.com", role: "auditor" });
    const { session } = await signIn(gate, { email, password: PASSWORD });

    const off = (await startNode({ ...env, ...OFF }, clock)).gate;
    for (const attempt of [
      () => signIn(off, { email, password: PASSWORD }),
      () => inspectLink(off, { token: tokenOf(link) }),
      () => redeemLink(off, { token: tokenOf(link), password: PASSWORD }),
      () => addUser(off, CLI, { email: "more@example.com", role: "admin", password: PASSWORD }),
    ])
      await expect(attempt()).rejects.toThrow("Passwords are switched off");
    expect(await identifySession(off, { session })).toBeNull();
    expect(await identifySession(gate, { session })).toMatchObject({ email });
    expect(await resetPassword(off, CLI, { email })).toEqual({ email });

    await enter("boss");
    const moved = { ...env, ...OFF, HOLDPOINT_OIDC_ISSUER: "https://other.example.com" };
    await expect(startNode(moved, clock)).rejects.toThrow("no admin could sign in");
    const none = { ...env, ...OFF, ...Object.fromEntries(Object.keys(OIDC).map((name) => [name, ""])) };
    await expect(startNode(none, clock)).rejects.toThrow("nobody could sign in");
  });
});

const ENTRA = "https://login.microsoftonline.com/00000000-0000-0000-0000-000000000000/v2.0";
const GOOGLE = "https://accounts.google.com";
const email = "boss@example.com";

test.each([
  ["Google Workspace", GOOGLE, { email, email_verified: true, hd: "example.com" }, {}, { isVerified: true }],
  ["Google, for an outside address", GOOGLE, { email, email_verified: true }, {}, { isVerified: false }],
  ["Entra ID", ENTRA, { email, xms_edov: true, groups: ["ops"] }, { email }, { isVerified: true, role: "reviewer" }],
  ["Entra ID with a digit for yes", ENTRA, { email, xms_edov: "1" }, { email }, { isVerified: true }],
  ["Entra ID with a digit for no", ENTRA, { email, xms_edov: "0" }, { email }, { isVerified: false }],
  ["Entra ID without xms_edov", ENTRA, { email, hasgroups: true }, { email }, { isVerified: false, role: "unknown" }],
  ["Okta", null, { email }, { email, email_verified: true, groups: ["leads"] }, { isVerified: true, role: "admin" }],
  [
    "a word for a value",
    null,
    { email, email_verified: "false", groups: "ops" },
    {},
    { isVerified: false, role: "reviewer" },
  ],
  ["a mark without its address", null, { email }, { email_verified: true }, { isVerified: false }],
  ["a letter that folds into k", null, { email: "des\u212a@example.com", email_verified: true }, {}, { email: null }],
])("the claims of %s are read as they are meant", (_, issuer, idToken, userInfo, expected) => {
  const provider = readProvider({ ...OIDC, ...GROUPS, ...(issuer && { HOLDPOINT_OIDC_ISSUER: issuer }) });
  expect(identityOf({ idToken: { sub: "1", ...idToken }, userInfo }, provider)).toMatchObject(expected);
});

test.each([
  [{ HOLDPOINT_OIDC_CLIENT_SECRET: "" }, "HOLDPOINT_OIDC_CLIENT_SECRET is required"],
  [{ HOLDPOINT_OIDC_ISSUER: "id.example.com" }, "must be an address"],
  [{ HOLDPOINT_OIDC_ISSUER: "http://id.example.com" }, "must begin with https://"],
  [{ HOLDPOINT_OIDC_ISSUER: "https://id.example.com/.well-known/openid-configuration" }, "the issuer alone"],
  [{ HOLDPOINT_OIDC_ISSUER: "https://login.microsoftonline.com/common/v2.0" }, "one tenant"],
  [{ HOLDPOINT_OIDC_ADMIN_GROUP: "leads" }, "HOLDPOINT_OIDC_ADMIN_GROUP is not a known variable"],
  [{ HOLDPOINT_OIDC_ADMIN_GROUPS: " , " }, "must name a group"],
  [{ HOLDPOINT_OIDC_SESSION: "30d" }, "from 5m to 14d"],
])("%j is refused with its cause", (change, cause) => {
  expect(() => readProvider({ ...OIDC, ...change })).toThrow(cause);
});

test("doctor checks the variables and the provider, and a mistake in them does not stop a pause", async () => {
  const provider = await startProvider({});
  onTestFinished(provider.close);
  const { run, cli } = await emptyInstallation("sqlite", { ...provider.env, PORT: new URL(provider.issuer).port });
  await cli("agent", "add", "support");
  const finding = async (env = {}) =>
    JSON.parse((await run(["doctor", "--json"], { env })).stdout).checks.find(
      ({ check }) => check === "single sign-on",
    );
  expect(await finding()).toMatchObject({ result: "failed", detail: expect.stringContaining("answers 503") });
  provider.register("https://gate.example.com");
  expect(await finding()).toMatchObject({ result: "ok" });
  expect(await finding(GROUPS)).toMatchObject({ result: "warning", detail: expect.stringContaining("SCOPES=groups") });
  const halfSet = { HOLDPOINT_OIDC_CLIENT_ID: "" };
  expect(await finding(halfSet)).toMatchObject({ result: "failed", detail: "HOLDPOINT_OIDC_CLIENT_ID is required." });
  expect(await run(["serve"], { env: halfSet })).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("CLIENT_ID"),
  });
  expect((await run(["pause"], { env: halfSet })).code).toBe(0);
});
