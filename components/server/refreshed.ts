import { refresh } from "next/cache";

/** Hands a server action's answer on, with the page rendered anew. */
export function refreshed<Value>(answer: Value): Value {
  refresh();
  return answer;
}
