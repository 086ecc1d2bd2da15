import type { Need } from "./types/verdict";

/** It asks for several people, or for named ones. */
export function isStrict({ approvals, approvers }: Need): boolean {
  return approvals > 1 || approvers !== null;
}
