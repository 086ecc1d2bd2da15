import { describe, expect, test } from "vitest";
import { operationsFor } from "@/lib/server/operations";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startGate } from "@/tests/support/gate";

const email = "boss@example.com";
const admin = { kind: "user", email, role: "admin" };
const [OLD, NEW] = ["correct horse battery", "another long password"];

async function start(engine) {
  const world = await startGate(engine);
  const desk = operationsFor(world.gate, (error) => world.faults.push(error));
  await desk.addUser(CLI, { email, role: "admin", password: OLD });
  const signIn = async (password) => (await desk.signIn({ email, password })).value?.session;
  const works = async (session) => (await desk.identifySession({ session })).value !== null;
  return { desk, signIn, works };
}

describe.each(ENGINES)("on %s", (engine) => {
  test("F43: a person changes their password with the current one, which ends their other sessions", async () => {
    const { desk, signIn, works } = await start(engine);
    const [session, other] = [await signIn(OLD), await signIn(OLD)];
    const change = (current, password) => desk.changePassword(admin, { current, password, session });
    expect((await change("a wrong guess", NEW)).problem.detail).toContain("current password is wrong");
    expect((await change(OLD, "short")).problem.code).toBe("invalid_input");
    expect(await works(other)).toBe(true);

    expect((await change(OLD, NEW)).ok).toBe(true);
    expect([await works(session), await works(other)]).toEqual([true, false]);
    expect([await signIn(OLD), await signIn(NEW)]).toEqual([undefined, expect.any(String)]);
  });

  test("guesses at the current password are throttled", async () => {
    const { desk, signIn } = await start(engine);
    const session = await signIn(OLD);
    const codes = [];
    for (let n = 0; n < 6; n++)
      codes.push((await desk.changePassword(admin, { current: `guess ${n}`, password: NEW, session })).problem.code);
    expect(codes).toEqual([...Array(5).fill("invalid_input"), "throttled"]);
  });

  test("F43: the only admin gets a reset link, and keeps their access until it is used", async () => {
    const { desk, signIn, works } = await start(engine);
    const session = await signIn(OLD);
    const { link } = (await desk.resetPassword(admin, { email })).value;
    expect(await works(session)).toBe(true);
    await desk.redeemLink({ token: new URL(link).searchParams.get("token"), password: NEW });
    expect(await works(session)).toBe(false);
    expect([await signIn(OLD), await signIn(NEW)]).toEqual([undefined, expect.any(String)]);
  });
});
