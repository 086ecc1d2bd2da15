import { setImmediate as nextTurn } from "node:timers/promises";
import { expect, test } from "vitest";
import { Room } from "@/lib/api/room";

function roomWith(size) {
  const room = new Room({ total: 4, share: 4, floor: 0, line: 100, patienceMs: 60_000, ...size }, "calls");
  const entered = [];
  const ask = (who, amount = 1) => room.queue(who, amount, "when crowded").then(() => void entered.push(who));
  const leave = async (who, amount = 1) => {
    room.leave(who, amount);
    await nextTurn();
  };
  return { room, entered, ask, leave };
}

test("lines take turns, however long one of them is", async () => {
  const { room, entered, ask, leave } = roomWith({});
  room.take("first", 4);
  for (const who of ["a", "a", "a", "a", "b", "b"]) void ask(who);
  await leave("first", 4);
  expect(entered).toEqual(["a", "b", "a", "b"]);
  // A call that is left in line would be refused a minute later, in the middle of another test.
  await leave("b", 2);
  expect(entered.slice(4)).toEqual(["a", "a"]);
});

test("small calls do not pass a large one for ever, but a caller who holds nothing does", async () => {
  const { room, entered, ask, leave } = roomWith({ floor: 1 });
  room.take("small", 3);
  void ask("large", 3);
  void ask("small");
  await leave("small");
  expect([entered, room.take("new", 1), room.take("new", 1)]).toEqual([[], true, false]);
  await leave("small", 2);
  expect(entered).toEqual(["large", "small"]);
});

test("a full line refuses at once, one that stands still in the end, and neither what is owed", async () => {
  const { room, leave } = roomWith({ line: 1, patienceMs: 1 });
  room.take("a", 4);
  const late = room.queue("a", 1, "when crowded");
  const owed = room.queue("a", 1, "never");
  await expect(room.queue("a", 1, "when crowded")).rejects.toThrow("Too many calls are waiting their turn");
  await expect(late).rejects.toThrow("turn did not come");
  await leave("a");
  await expect(owed).resolves.toBeUndefined();
});
