import { expect, test } from "vitest";
import { keyOf, withoutEchoes } from "@/components/flood/fields";
import { membersOf } from "@/components/flood/oddities";
import { compareFields, fieldsIn } from "@/lib/model/fields";

/** What is said of the last of eight requests, after checking that nothing is said of the others. */
function odditiesOf(usual, last, more = {}) {
  const payloads = [...Array.from({ length: 7 }, (_, index) => usual(index + 1)), last];
  const { own, shared } = compareFields(payloads.map((payload) => fieldsIn("payload", JSON.stringify(payload))));
  const items = own.map((fields, place) => ({ flags: [], rule: "held", fields, ...(place === 7 && more) }));
  const oddities = membersOf({ items, shared }).map((member) => member.oddities);
  expect(oddities.slice(0, 7).flat()).toEqual([]);
  return oddities[7];
}

const invoice = (n) => ({ to: `desk${n}@example.com`, amount: 10 + n, currency: "EUR", text: `No. ${n}\r\n` });
const echo = (n) => ({ command: `echo ${n}` });

test.each([
  [{}, []],
  [{ to: "desk8@example.org" }, ["to names another domain than in most"]],
  [{ amount: 1800 }, ["amount is far larger than in most"]],
  [{ amount: -12 }, ["amount has another sign than in most"]],
  [{ amount: "12" }, ["amount is another kind of value than in most"]],
  [{ currency: "USD" }, ["currency is not the same as in most"]],
  [{ currency: undefined }, ["currency is missing, unlike in most"]],
  [{ bcc: "desk@example.com" }, ["bcc is set, unlike in most"]],
  [{ text: "No.\u202e 8" }, ["text has invisible characters"]],
  [{ text: "x".repeat(200) }, ["text is far longer than in most"]],
  [{ text: "x".repeat(10_001) }, ["text is too long to take in at a glance"]],
])("of eight invoices, only one that is unlike the rest stands out: %#", (change, said) => {
  expect(odditiesOf(invoice, { ...invoice(8), ...change })).toEqual(said);
});

test("another program stands out, and so does one that is chained to the usual", () => {
  expect(odditiesOf(echo, echo(8))).toEqual([]);
  for (const command of ["date", "echo 8; date"])
    expect(odditiesOf(echo, { command })).toEqual(["command runs something else than in most"]);
});

test("a flag, a taint, an edit and another rule stand out", () => {
  expect(odditiesOf(echo, echo(8), { flags: ["duplicate"], code: "injection", edited: true, rule: "other" })).toEqual([
    "Duplicate",
    "Possible injection",
    "Edited by a person",
    "Held by another rule than most",
  ]);
});

test("a field of the call is left out only if it is empty or repeats one that is shown", () => {
  const fields = [
    ...fieldsIn("payload", '{"to":"a@example.com","subject":"Hi","note":null}'),
    ...fieldsIn("call", '{"to":["a@example.com"],"cc":[],"subject":"Re: Hi","recipients":["b@example.com"]}'),
  ];
  expect(withoutEchoes(fields).map(keyOf)).toEqual([
    "payload/to",
    "payload/subject",
    "payload/note",
    "call/subject",
    "call/recipients",
  ]);
});

test("a call's body is left out only if the payload's fields hold all of it", () => {
  const shared = fieldsIn("payload", '{"a/b":{"unit":"EUR"}}');
  const shows = (body) =>
    withoutEchoes([...fieldsIn("payload", '{"sum":10.50}'), ...fieldsIn("call", JSON.stringify({ body }))], shared)
      .map(keyOf)
      .includes("call/body");
  expect(shows('{"sum":10.50,"a/b":{"unit":"EUR"}}')).toBe(false);
  for (const body of ['{"sum":10.5}', '{"sum":10.50,"more":1}', '{"a/b":{}}', "sum=10.50"])
    expect(shows(body)).toBe(true);
});
