import type { Queries } from "@/db/queries/queries";
import type { Comparison, Shape } from "./likeness";

/**
 * For each agent with an open grant, what its submissions are compared with. Grants that free the same fields share
 * one shape, so a submission's cost does not grow with their number.
 */
export async function loadComparisons(q: Queries, now: number): Promise<Map<string, Comparison>> {
  const comparisons = new Map<string, Comparison>();
  for (const { agent, action, free, until } of await q.openShapes(now)) {
    const { shapes } = comparisons.get(agent) ?? { shapes: new Map<string, Shape[]>() };
    const key = action.toLowerCase();
    shapes.set(key, [...(shapes.get(key) ?? []), { free: JSON.parse(free), until: until as number }]);
    comparisons.set(agent, { shapes });
  }
  return comparisons;
}
