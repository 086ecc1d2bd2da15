import { expect, test } from "vitest";
import { editing } from "@/tests/sdk/support";
import { createWorld, expectBlock, expectPass } from "./support";

const [ORIGINAL, EDIT] = ["git push --force", "git push"];
const input = { command: EDIT };

const HANDED = {
  codex: { hookSpecificOutput: { hookEventName: "PreToolUse", permissionDecision: "allow", updatedInput: input } },
  cursor: { permission: "allow", updated_input: input },
  gemini: { hookSpecificOutput: { hookEventName: "BeforeTool", tool_input: input } },
};

async function editedCall(host, more = {}, payload = JSON.stringify(input)) {
  const world = await createWorld();
  const asked = world.hook(host, world.before(host, ORIGINAL, more));
  await editing(world, payload)(await world.held());
  return { ...world, answer: await asked };
}

test.each(Object.keys(HANDED))("case 23: %s is handed the edit, and its model is told what ran", async (host) => {
  const { answer, hook, after, requests } = await editedCall(host);
  expect([answer.code, JSON.parse(answer.stdout)]).toEqual([0, HANDED[host]]);
  const told = JSON.parse((await hook(host, after(host, EDIT, { stdout: "pushed" }))).stdout);
  const words = host === "cursor" ? told.additional_context : told.hookSpecificOutput.additionalContext;
  expect(words).toMatch(/reviewer edited.*{"command":"git push"}/);
  expect(await requests()).toMatchObject([{ status: "completed", payload: input }]);
});

test("case 23: Claude Code is refused the original with the reviewer's version, which then passes once", async () => {
  const host = "claude-code";
  const { answer, hook, before, after, requests, cutShort } = await editedCall(host);
  const refusal = /reviewer edited.*exactly this input.*\n{"command":"git push"}\n/;
  expectBlock(host, answer, refusal);
  expectBlock(host, await hook(host, before(host, ORIGINAL)), refusal);
  expectPass(host, await hook(host, before(host, EDIT)));
  await hook(host, after(host, EDIT, { stdout: "pushed" }));
  expect(await requests()).toMatchObject([{ status: "completed", payload: input }]);
  expectBlock(host, await cutShort(hook(host, before(host, ORIGINAL))), /pending, not run/);
});

test.each([
  ["gemini", "removes a field", { tool_input: { command: ORIGINAL, dir_path: "a" } }, JSON.stringify(input)],
  ["codex", "changes more than the command", {}, '{"command":"git push","workdir":"a"}'],
  ["gemini", "has a number that the host would round", {}, '{"command":"git push","n":9007199254740993}'],
  [
    "cursor",
    "answers an event without a place for it",
    { hook_event_name: "beforeShellExecution", command: ORIGINAL },
    JSON.stringify(input),
  ],
])("%s is not handed an edit that %s", async (host, _why, more, payload) => {
  const { answer, requests } = await editedCall(host, more, payload);
  expectBlock(host, answer, /reviewer edited/);
  expect(answer.stderr).toContain(payload);
  expect(await requests()).toMatchObject([{ status: "approved" }]);
});

test("a host that reports the original after it was handed an edit is put before a person", async () => {
  const { hook, after, requests, gate } = await editedCall("codex");
  expect((await hook("codex", after("codex", ORIGINAL, { stdout: "forced" }))).stdout).toMatch(/may have run instead/);
  const [request] = await requests();
  expect(request.status).toBe("failed");
  expect((await gate.gate.store.read.request(request.id)).attention).not.toBeNull();
});
