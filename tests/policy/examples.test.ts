import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { compilePolicy } from "@/lib/policy/compile";
import { gate } from "./support";

const read = (path) => readFileSync(new URL(`../../${path}`, import.meta.url), "utf8");
const STARTER = read("examples/policy.yaml");

test.each([
  ["ticket.get", "allow", "reads"],
  ["draft.create", "allow", "reversible"],
  ["email.send", "hold", "outward"],
  ["order.refund", "hold", "costly"],
  ["secret.get", "hold", "credentials"],
  ["apikey.list", "hold", "credentials"],
  ["budget.update", "hold", null],
  ["Bash", "hold", null],
  ["budget.delete", "block", "irreversible"],
  ["customer.delete.get", "block", "irreversible"],
])("the starter policy answers %s with %s", (action, effect, rule) => {
  expect(gate(STARTER)(action)).toMatchObject({ effect, rule });
});

test("the starter policy limits mail and money", () => {
  expect(compilePolicy(STARTER).limits.map(({ id }) => id)).toEqual(["messages", "paid-actions", "spending"]);
  expect(gate(STARTER)("payment.create", { amount: 12.5 })).toMatchObject({ effect: "hold", cost: 12_500_000 });
});

test("the starter policy needs no secret, and its commented examples work", () => {
  expect(compilePolicy(STARTER).connectors.size).toBe(0);
  const ask = gate(STARTER.replace(/^( +)# (?= *(- )?\w+:( |$))/gm, "$1"));
  expect(ask("ticket.get", { ticketId: 4821 }).call.url).toBe("https://crm.example.com/v1/tickets/4821");
  expect(ask("email.send", { to: "boss@example.com", subject: "", body: "" }).call.recipients).toEqual([
    "boss@example.com",
  ]);
  expect(ask("payment.create", { amount: 20_000 }).rule).toBe("very-large-payments");
});
