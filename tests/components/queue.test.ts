import { expect, test } from "vitest";
import { advance, type Queue } from "@/components/inbox/queue";
import type { Inbox } from "@/lib/model/types/request";

const inboxOf = (seqs: number[], more = false, folds = []) =>
  ({ items: seqs.map((seq) => ({ id: String(seq), seq, agent: "support", action: "Mail" })), more, folds }) as Inbox;
const queueOf = (seqs: number[], selected?: string): Queue => ({
  inbox: inboxOf(seqs),
  rows: inboxOf(seqs).items,
  selected,
  unasked: false,
});
const rowsOf = ({ rows }: Queue) => rows.map(({ id, gone }) => (gone ? `(${id})` : id)).join(" ");

test("while the list is in use no row leaves, and even an older one joins at the end", () => {
  const queue = advance(queueOf([2, 3, 4], "4"), { type: "updated", inbox: inboxOf([1, 3, 4, 5]), inUse: true });
  expect(rowsOf(queue)).toBe("(2) 3 4 1 5");
  expect(rowsOf(advance(queue, { type: "released" }))).toBe("3 4 1 5");
});

test("the selected request stays when it ends, until the person moves on", () => {
  const queue = advance(queueOf([1, 2, 3], "2"), { type: "updated", inbox: inboxOf([3]), inUse: false });
  expect([rowsOf(queue), queue.selected]).toEqual(["(2) 3", "2"]);
  expect(advance(queue, { type: "finished", id: "2" })).toMatchObject({ selected: "3", unasked: true });
});

test("a row that is only past the end of the page is not taken for gone", () => {
  expect(rowsOf(advance(queueOf([2, 3], "2"), { type: "updated", inbox: inboxOf([1, 2], true), inUse: false }))).toBe(
    "2 3 1",
  );
});

test("a row that an older one pushes behind its flood's fold is not taken for gone", () => {
  const after = (action: string) => {
    const inbox = inboxOf([1, 3], false, [{ agent: "support", action, after: 3, pending: 1 }]);
    return rowsOf(advance(queueOf([2, 3, 4], "3"), { type: "updated", inbox, inUse: true }));
  };
  expect([after("mail"), after("deploy")]).toEqual(["(2) 3 4 1", "(2) 3 (4) 1"]);
});

test("after a decision the selection goes down, then up, and stays if the person has moved it", () => {
  const after = (selected: string, id: string) =>
    advance(queueOf([1, 2, 3], selected), { type: "finished", id }).selected;
  expect([after("2", "2"), after("3", "3"), after("1", "2")]).toEqual(["3", "2", "1"]);
});

test("the first request to arrive is selected, and counts as not yet read", () => {
  expect(advance(queueOf([]), { type: "updated", inbox: inboxOf([7]), inUse: false })).toMatchObject({
    selected: "7",
    unasked: true,
  });
});
