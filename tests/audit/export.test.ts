import { createHash } from "node:crypto";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { exportAudit } from "@/lib/operations/audit/export";
import { showPolicy } from "@/lib/operations/policies/show";
import { DEPLOY, times } from "@/tests/api/support";
import { ENGINES } from "@/tests/support/engines";
import { CLI, startGate } from "@/tests/support/gate";
import { exportLines, startWithLog } from "./support";

/** RFC 4180, as rows of named cells. */
function parseCsv(text) {
  const rows = [[]];
  for (const [, quoted, bare, end] of text.matchAll(/(?:"((?:[^"]|"")*)"|([^",\r\n]*))(,|\r\n)/gy)) {
    rows.at(-1).push(quoted?.replaceAll('""', '"') ?? bare);
    if (end !== ",") rows.push([]);
  }
  const [names, ...records] = rows.slice(0, -1);
  return records.map((cells) => Object.fromEntries(names.map((name, column) => [name, cells[column]])));
}

describe.each(ENGINES)("reading the audit log on %s", (engine) => {
  test("an export can be verified from docs/audit.md alone", async () => {
    const gate = await startWithLog(engine);
    const sha256 = (text) => createHash("sha256").update(text, "utf8").digest("hex");
    let head = "0".repeat(64);
    let count = 0;
    const names = new Set();
    for (const line of await exportLines(gate)) {
      const { seq, at, type, actor, request = null, data, prev, hash, contents = {} } = JSON.parse(line);
      expect([seq, prev]).toEqual([++count, head]);
      head = sha256(JSON.stringify(["holdpoint-audit-1", seq, at, type, actor, request, data, prev]));
      expect(hash).toBe(head);
      for (const [name, digest] of Object.entries(data.contents ?? {})) {
        expect([contents[name].salt.length, sha256(contents[name].salt + contents[name].text)]).toEqual([36, digest]);
        names.add(name);
      }
      if (type !== "request.submitted") continue;
      const { payload, context = null, call = null } = data.contents;
      expect(data.digest).toBe(sha256(JSON.stringify([data.action, payload, context, call])));
    }
    expect([...names].sort()).toEqual(["call", "context", "note", "payload", "policy", "reason", "result"]);
    expect(await gate.verify()).toEqual({ ok: true, entries: count, head, erased: 0, absent: 0 });
  });

  test("the list and the export filter alike, and the list pages", async () => {
    const gate = await startWithLog(engine);
    const { reviewer, clock, rejected } = gate;
    clock.advance(3 * 86_400_000);
    const { createdAt } = await gate.agent.submit(DEPLOY);
    const day = createdAt.slice(0, 10);
    const justAfter = new Date(Date.parse(createdAt) + 1).toISOString();
    const filters = {
      "agent=billing": [10, 11],
      "action=TICKET.get": [7, 8, 9],
      "person=Reviewer@example.com": [6],
      "outcome=pending_approval": [5, 12],
      [`request=${rejected.id}`]: [5, 6],
      [`request=${crypto.randomUUID()}`]: [],
      [`from=${day}&to=${day}`]: [12],
      [`from=${createdAt}&to=${createdAt}`]: [12],
      [`from=${justAfter}`]: [],
      [`action=deploy&agent=support&to=${new Date(clock.now() - 86_400_000).toISOString().slice(0, 10)}`]: [5, 6],
    };
    for (const [query, seqs] of Object.entries(filters)) {
      const listed = (await reviewer.get(`/audit?${query}`)).body.items.reverse();
      expect(
        listed.map(({ seq }) => seq),
        query,
      ).toEqual(seqs);
      expect((await exportLines(gate, query)).map((line) => JSON.parse(line))).toMatchObject(listed);
    }
    const first = (await reviewer.get("/audit?limit=6")).body;
    const second = (await reviewer.get(`/audit?limit=6&cursor=${first.next}`)).body;
    expect([...first.items, ...second.items].map(({ seq }) => seq)).toEqual([12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1]);
    expect(second.next).toBeNull();
  });

  test("in CSV no text begins a formula, whether a spreadsheet splits at commas or at semicolons", async () => {
    const { agent, reviewer } = await startGate(engine);
    const payload = { cell: "a;=1+1;", quote: '"' };
    const request = await agent.submit({ action: "=1+1;@A1", payload, run: "r;-1", reason: '+1\n=2;"=3"' });
    const plain = 'Fine, "as is"; 1 - 2 = -1\nGrüße';
    await reviewer.approve(request, plain);
    const { text, headers } = await reviewer.get(`/audit/export?format=csv&request=${request.id}`);
    expect(headers.get("content-type")).toBe("text/csv; charset=utf-8");
    const [submitted, approved] = parseCsv(text);
    expect(submitted).toMatchObject({ action: "'=1+1;'@A1", reason: `'+1\n'=2;'"=3"`, rule: "default" });
    expect([JSON.parse(submitted.payload), JSON.parse(submitted.data).run]).toEqual([payload, "r;-1"]);
    expect(approved).toMatchObject({ type: "request.approved", actor: "user:reviewer@example.com", note: plain });
    expect(text.split(/[;\n]/).filter((cell) => /^"*[=+\-@]/.test(cell))).toEqual([]);
  });

  test("an export comes in pieces as they are taken, and ends where the log ended when it began", async () => {
    const { agent, gate } = await startGate(engine);
    await times(3, (n) => agent.submit({ action: "upload", payload: { n, data: "x".repeat(3_000_000) } }));
    const pieces = [];
    for await (const piece of await exportAudit(gate, CLI, {})) {
      pieces.push(piece.split("\n").length - 1);
      await agent.submit(DEPLOY);
    }
    expect(pieces).toEqual([5, 1]);
  });

  test("the log's copy of a policy hides the credentials that were typed into it, and nothing else", async () => {
    const policy = `connectors:
  crm:
    type: http
    baseUrl: http://127.0.0.1
    headers:
      Authorization: &login "Bearer typed\\x2dtoken" # renew in May
      X-Api-Key: >-
        typed-key
      X-Token: "\${secret.CRM}"
      Accept: application/json
  erp: {type: http, baseUrl: "http://127.0.0.1", headers: {Authorization: *login}}
  mail: {type: smtp, url: "smtp://agent:typed-password@127.0.0.1", from: agent@example.com}
`;
    const gate = await startGate(engine, { policy });
    const copy = JSON.parse(JSON.parse((await exportLines(gate))[0]).contents.policy.text);
    expect(copy).not.toContain("typed");
    expect(copy).toContain("# renew in May");
    expect(JSON.stringify(parse(copy))).toBe(JSON.stringify(parse(policy)).replace(/typed-\w+/g, "[redacted]"));
    expect((await showPolicy(gate.gate, CLI, {})).text).toBe(policy);
  });
});
