import { useCallback, useState } from "react";
import { decideTogether } from "@/components/request/actions";
import type { Decision } from "@/components/request/decision-bar";
import type { Refusal } from "@/components/shared/answers";
import { useOperation } from "@/components/ui/use-operation";
import type { DecisionOutcome, GroupItem } from "@/lib/model/types/decision";

export interface Picks {
  picked: ReadonlySet<string>;
  pick: (ids: string[], on: boolean) => void;
  outcomes: ReadonlyMap<string, DecisionOutcome>;
  /** The latest decision, and what came of it. */
  last: { decision: Decision; items: DecisionOutcome[] } | null;
  note: string;
  setNote: (note: string) => void;
  busy: boolean;
  problem: Refusal | null;
  send: (decision: Decision) => void;
}

/** Decides some of `items`, each by the digest that it was shown with. */
export function usePicks(items: GroupItem[]): Picks {
  const [picked, setPicked] = useState<ReadonlySet<string>>(new Set());
  const [outcomes, setOutcomes] = useState<Picks["outcomes"]>(new Map());
  const [last, setLast] = useState<Picks["last"]>(null);
  const [note, setNote] = useState("");
  const { run, busy, problem } = useOperation();

  const pick = useCallback((ids: string[], on: boolean): void => {
    setPicked((before) => new Set(on ? [...before, ...ids] : [...before].filter((id) => !ids.includes(id))));
  }, []);

  function send(decision: Decision): void {
    const chosen = items
      .filter(({ id }) => picked.has(id))
      .map(({ id, digest, attempts }) => (decision === "approve" ? { id, digest, attempts } : { id, attempts }));
    run(
      (account) => decideTogether(account, { decision, items: chosen, note: note.trim() || undefined }),
      (answer) => {
        setOutcomes((before) => new Map([...before, ...answer.items.map((item) => [item.id, item] as const)]));
        setLast({ decision, items: answer.items });
        setPicked(new Set());
        setNote("");
      },
    );
  }

  return { picked, pick, outcomes, last, note, setNote, busy, problem, send };
}
