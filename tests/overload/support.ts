import { expect, onTestFinished } from "vitest";
import { LIMITS } from "@/lib/api/capacity";
import { expectProblem, until } from "@/tests/api/support";
import { startGate } from "@/tests/support/gate";
import { dial } from "./sockets";

export const MIB = 1024 * 1024;
export const deploy = (n = 0, bytes = 0) => ({ action: "deploy", payload: { n, text: " ".repeat(bytes) } });

/** A gate with lower limits. `open` sends text on a new connection, whose statuses gather in `statuses`. */
export async function startLimited(limits, { engine = "sqlite", policy = undefined, ...options } = {}) {
  const world = await startGate(engine, { policy, options: { limits: { ...LIMITS, ...limits }, ...options } });
  const statuses = [];
  const open = (text, { deaf = false } = {}) => {
    const socket = dial(world.url, deaf ? undefined : (status) => statuses.push(status));
    onTestFinished(() => void socket.destroy());
    socket.write(text);
    return socket;
  };
  const answered = (expected) => until(() => expect(statuses).toEqual(expected));
  const stored = async () => Number((await world.sql("select count(*) as n from requests"))[0].n);
  return { ...world, open, statuses, answered, stored };
}

/** Keeps submissions from being stored until `release` is called. */
export function holdSubmissions({ gate: { store } }) {
  const batch = store.batch.bind(store);
  let release = () => {};
  const released = new Promise<void>((resolve) => {
    release = resolve;
  });
  onTestFinished(() => release());
  store.batch = async (work, input) => {
    if (input?.submission && input.actor.name === "support") await released;
    return batch(work, input);
  };
  return release;
}

export function expectBusy(reply, naming) {
  expectProblem(reply, 429, "rate_limited", naming);
  expect(reply.headers.get("retry-after")).toBe("1");
}
