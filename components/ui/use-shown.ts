import { useState } from "react";

/**
 * The version that a form was filled from. It stays when the page is rendered again, since what was typed stays too.
 * After a save, or a refusal that has said what changed, `catchUp` lets it take the next `current` that differs.
 */
export function useShown<Version>(current: Version, first = current): [shown: Version, catchUp: () => void] {
  const [{ shown, catchingUp }, setState] = useState({ shown: first, catchingUp: false });
  if (catchingUp && !isSameVersion(shown, current)) setState({ shown: current, catchingUp: false });
  return [shown, () => setState((state) => ({ ...state, catchingUp: true }))];
}

export function isSameVersion(one: unknown, other: unknown): boolean {
  return JSON.stringify(one) === JSON.stringify(other);
}
