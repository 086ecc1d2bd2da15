import { once } from "node:events";
import { connect } from "node:net";
import { describe, expect, test } from "vitest";
import { ENGINES } from "@/tests/support/engines";
import { startGate } from "@/tests/support/gate";
import { DEPLOY, expectProblem, watchTables } from "./support";

const nested = (levels) => `{"action":"a","payload":${'{"a":'.repeat(levels - 1)}1${"}".repeat(levels - 1)}}`;

describe.each(ENGINES)("bad input on %s", (engine) => {
  test("a bad submission gets a problem that names the cause, and nothing is stored", async () => {
    const gate = await startGate(engine);
    const nothingStored = await watchTables(gate);
    const unreadable = [
      ["", "invalid_json", "line 1"],
      ['{"action":"a","payload":{}} x', "invalid_json", "column 29"],
      ["action=a&payload=b", "invalid_json", "Not valid JSON"],
      [Buffer.from('{"action":"a","payload":{"a":"é"}}', "latin1"), "invalid_json", "UTF-8"],
      [nested(65), "too_deep", "64 levels"],
    ];
    for (const [body, code, naming] of unreadable)
      expectProblem(await gate.agent.post("/requests", body), 400, code, naming);
    const invalid = [
      ["null", "must be a JSON object"],
      ["[]", "must be a JSON object"],
      [{ payload: {} }, "action is required"],
      [{ action: "a" }, "payload must be a JSON object"],
      ['{"action":"a","payload":{},"__proto__":{}}', "__proto__ is not a known field"],
      ...Object.entries({
        action: ["", " a", "a ", "a\0", "a\n", "é", "a".repeat(129), 5, null],
        payload: [null, [], "{}", 1],
        context: [[], "here"],
        reason: [5, {}, "a".repeat(10_001)],
        run: ["", "\0", "\ud800", "a".repeat(201), 7],
        join: ["true", 1],
        claim: ["", 5, "a".repeat(201)],
        dryRun: ["false", 0],
        agent: ["billing"],
        status: ["approved"],
        constructor: [1],
      }).flatMap(([field, values]) => values.map((value) => [{ ...DEPLOY, [field]: value }, `${field} `])),
    ];
    for (const [body, naming] of invalid)
      expectProblem(await gate.agent.post("/requests", body), 400, "invalid_input", naming);
    for (const key of ["", '""', "é", "k".repeat(256)]) {
      const reply = await gate.agent.post("/requests", DEPLOY, { "idempotency-key": key });
      expectProblem(reply, 400, "invalid_input", "Idempotency-Key");
    }
    await nothingStored();
  });

  test("what is just inside each limit is recorded", async () => {
    const { agent } = await startGate(engine);
    const atLimit = { action: "a".repeat(128), payload: {}, reason: "a".repeat(10_000), run: "a".repeat(200) };
    expect(await agent.submit(atLimit)).toMatchObject(atLimit);
    expect((await agent.submit({ action: "a b", payload: {}, context: null, run: null })).action).toBe("a b");
    expect((await agent.submit(nested(64))).payload).toEqual(JSON.parse(nested(64)).payload);
    expect((await agent.post("/requests", DEPLOY, { "idempotency-key": "k".repeat(255) })).status).toBe(201);
    expect((await agent.get("/requests?limit=1000")).body.items).toHaveLength(4);
  });

  test("a bad parameter is named, also one without a value", async () => {
    const gate = await startGate(engine);
    const nothingStored = await watchTables(gate);
    const refuses = async (send, queries) => {
      for (const query of queries.split(" "))
        expectProblem(await send(query), 400, "invalid_input", query.split("=")[0]);
    };
    await refuses(
      (query) => gate.agent.post(`/requests?${query}`, DEPLOY),
      "wait=55.1 wait=-1 wait=soon wait=Infinity wait=1&wait=1 dryRun=true dryRun= dryRun __proto__=1 toString",
    );
    const paging = "limit=0 limit=1001 limit=1.5 limit=ten cursor=x cursor=-1 cursor=99999999999999999999 wait=1";
    await refuses(
      (query) => gate.reviewer.get(`/requests?${query}`),
      `${paging} status=done agent=%00 action=%00 action=%ff run=%00 run=%C3%A9`,
    );
    const filters =
      "agent=%00 action=%00 person=boss outcome=done request=1 from=yesterday from=2027-02-30 to=2027-01-31T09:00:00";
    await refuses((query) => gate.reviewer.get(`/audit?${query}`), `${paging} ${filters}`);
    await refuses((query) => gate.reviewer.get(`/audit/export?${query}`), `${filters} format=xml limit=1`);
    await nothingStored();
    for (const query of ["from=0001-01-01&to=9999-12-31", "cursor=999999999999999"])
      expect((await gate.reviewer.get(`/audit?${query}`)).body.items).toHaveLength(3);
  });

  test("a bad body for one request is named, and the request stays as it is", async () => {
    const gate = await startGate(engine);
    const { agent, reviewer } = gate;
    const { id, digest } = await agent.submit(DEPLOY);
    const nothingStored = await watchTables(gate);
    const bodies = [
      [reviewer, "decision", "", "decision is required"],
      [reviewer, "decision", { decision: "yes", digest }, 'must be "approve" or "reject"'],
      [reviewer, "decision", { decision: "approve" }, "digest is required"],
      [reviewer, "decision", { decision: "reject", digest, payload: {} }, "payload is an edit"],
      [reviewer, "decision", { decision: "approve", digest, payload: [] }, "payload must be a JSON object"],
      [reviewer, "decision", { decision: "approve", digest, by: "boss@example.com" }, "by is not a known field"],
      [reviewer, "decision", { decision: "reject", id }, "id is not a known field"],
      [reviewer, "decision", { decision: "reject", note: "a".repeat(10_001) }, "note must be at most 10000"],
      [reviewer, "resolve", { resolution: "maybe" }, "resolution must be"],
      [agent, "cancel", { note: "Why" }, "note is not a known field"],
      [agent, "cancel", "[]", "must be a JSON object"],
      [agent, "claim", { digest }, "claim is required"],
      [agent, "claim", { claim: "c" }, "digest is required"],
      [agent, "result", { claim: "c", ok: "true" }, "ok must be of type boolean"],
      [agent, "result", { claim: "c", ok: true, error: "But" }, "error goes only with ok: false"],
    ];
    for (const [client, route, body, naming] of bodies)
      expectProblem(await client.post(`/requests/${id}/${route}`, body), 400, "invalid_input", naming);
    await nothingStored();
  });

  test("an unknown id or route gives 404, and a wrong method 405", async () => {
    const { agent, reviewer } = await startGate(engine);
    for (const id of [crypto.randomUUID(), "1", "%00", "%ff", "%", "a%2Fb", "a".repeat(5000)]) {
      expectProblem(await agent.get(`/requests/${id}`), 404, "not_found", "no request");
      expectProblem(await agent.post(`/requests/${id}/cancel`), 404, "not_found", "no request");
      expectProblem(await reviewer.post(`/requests/${id}/decision`, { decision: "reject" }), 404, "not_found");
    }
    for (const path of ["/", "/request", "/requests/"])
      expectProblem(await agent.get(path), 404, "not_found", "no route");
    for (const method of ["PUT", "PATCH", "DELETE", "OPTIONS"]) {
      const reply = await agent.send(method, "/requests");
      expectProblem(reply, 405, "method_not_allowed", method);
      expect(reply.headers.get("allow")).toBe("GET, POST");
    }
  });

  test("a body that ends before its stated length stores nothing, even if it is whole JSON", async () => {
    const gate = await startGate(engine);
    const nothingStored = await watchTables(gate);
    const socket = connect(new URL(gate.url).port, "127.0.0.1").resume();
    const head = `POST /api/v1/requests HTTP/1.1\r\nHost: gate\r\nAuthorization: Bearer ${gate.agent.key}`;
    socket.end(`${head}\r\nContent-Length: 500\r\n\r\n${JSON.stringify(DEPLOY)}`);
    await once(socket, "close");
    expect((await gate.agent.get("/requests")).body.items).toEqual([]);
    await nothingStored();
  });
});
