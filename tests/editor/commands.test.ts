import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { policySchema } from "@/lib/policy/json-schema";
import { startServer } from "@/tests/support/server";

const FIRST = "# Ours\ndefault: hold\n";

test("the command line suggests, adds, tries, replays, applies, compares and rolls back", async () => {
  const server = await startServer({ policy: FIRST });
  onTestFinished(server.stop);
  const { cli, run, folder } = server;
  const [agent, reviewer] = [
    await server.addAgent("support"),
    await server.addUser("reviewer@example.com", "reviewer"),
  ];
  for (let id = 0; id < 10; id++) await reviewer.approve(await agent.submit({ action: "ticket.get", payload: { id } }));
  await reviewer.reject(await agent.submit({ action: "db.drop", payload: {} }));
  const file = join(folder, "draft.yaml");
  writeFileSync(file, FIRST);
  const said = async (...args) => (await run(["policy", ...args])).stdout;

  expect(await said("suggest")).toMatch(/Always approved. Requests: 10.*- id: allow-ticket-get/s);
  expect(await cli("policy", "suggest", file, "--add", "allow-ticket-get")).toEqual({ added: ["allow-ticket-get"] });
  writeFileSync(file, `${readFileSync(file, "utf8")}  - { id: db, action: db.*, effect: allow }\n`);
  expect(await said("try", "ticket.get", "--agent", "support", "--payload", '{"id":1}', "--policy", file)).toBe(
    "allow (allow-ticket-get)\nIn force: hold (default)\n",
  );
  expect(await said("replay", file)).toMatch(
    /^Rejected by a person, and would be ALLOWED: 1\n {2}1 x db.drop.*loosely: 10/s,
  );

  expect(await cli("policy", "apply", file, "--base", "1")).toEqual({ version: 2, changed: true });
  expect(await run(["policy", "apply", file, "--base", "1"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("saved version 2"),
  });
  expect(await said("diff", "2")).toContain("+  - id: allow-ticket-get");
  expect(await cli("policy", "rollback", "1")).toMatchObject({ version: 3, changed: true });
  expect(await said("show")).toBe(FIRST);
  expect((await cli("policy", "history")).items.map(({ version }) => version)).toEqual([3, 2, 1]);
  expect(JSON.parse(await said("schema"))).toEqual(policySchema());

  writeFileSync(file, `${FIRST}maxPending: 5\n`.replaceAll("\n", "\r\n"));
  await cli("policy", "apply", file);
  expect((await said("diff", "4")).match(/^[+-][^+-].*/gm)).toEqual(["+maxPending: 5"]);
}, 60_000);
