import * as z from "zod";
import { attemptsShown, digestToApprove, note, parseInput, plain } from "@/lib/model/input";
import { requireReviewer } from "@/lib/model/permissions";
import { Problem } from "@/lib/model/problem";
import type { DecisionOutcome, Decisions } from "@/lib/model/types/decision";
import type { Actor, UserActor } from "@/lib/model/types/identity";
import type { Gate } from "@/lib/records/gate";
import { decide, type Say } from "@/lib/records/requests/decide";
import { fitting, ID, type Loaded, loadAll } from "@/lib/records/requests/load";

const MAX_ITEMS = 200;

const item = z.strictObject({ id: z.string().max(100), digest: z.string().nullish(), attempts: attemptsShown });

export const decisionsBody = z
  .strictObject({
    decision: z.enum(["approve", "reject"]),
    note,
    // The length comes first, so that a very long list is not read through.
    items: z.preprocess(
      (items) => (Array.isArray(items) ? items.slice(0, MAX_ITEMS + 1).map(plain) : items),
      z.array(item).min(1).max(MAX_ITEMS),
    ),
  })
  .superRefine(({ decision, items }, context) => {
    const position = decision === "approve" ? items.findIndex(({ digest }) => !digest) : -1;
    if (position >= 0)
      context.addIssue({ code: "custom", path: ["items", position, "digest"], message: digestToApprove });
  });

async function outcomeOf(gate: Gate, actor: UserActor, say: Say, known?: Loaded): Promise<DecisionOutcome> {
  try {
    return { id: say.id, ok: true, status: (await decide(gate, actor, say, known)).status };
  } catch (error) {
    if (error instanceof Problem) return { id: say.id, ok: false, problem: error.toJSON() };
    throw error;
  }
}

/** Decides each request as if it came alone. One that is refused holds up none of the others. */
export async function decideRequests(gate: Gate, actor: Actor, input: unknown): Promise<Decisions> {
  requireReviewer(actor);
  const { items, ...said } = parseInput(decisionsBody, input);
  const { read } = gate.store;
  const rows = await read.requestsById(items.map(({ id }) => id).filter((id) => ID.test(id)));
  const rest = items.map((entry) => ({ entry, size: rows.get(entry.id)?.size ?? 0 }));
  const outcomes: DecisionOutcome[] = [];
  while (rest.length > 0) {
    const piece = rest.splice(0, fitting(rest).length).map(({ entry }) => entry);
    // Loaded together, they reach the writer together and share a commit.
    const loaded = await loadAll(
      read,
      piece.flatMap(({ id }) => rows.get(id) ?? []),
    );
    const known = new Map(loaded.map((request) => [request.row.id, request]));
    outcomes.push(
      ...(await Promise.all(piece.map((entry) => outcomeOf(gate, actor, { ...said, ...entry }, known.get(entry.id))))),
    );
  }
  return { items: outcomes };
}
