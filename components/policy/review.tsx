import { type ReactNode, useEffect, useRef } from "react";
import { Button } from "@/components/ui/button";
import { ProblemNotice } from "@/components/ui/notice";
import { useOperation } from "@/components/ui/use-operation";
import type { Applied, Draft, PolicyView } from "@/lib/model/types/policy";
import type { Answer } from "@/lib/server/handle";
import { Difference } from "./difference";
import { ReplayReport } from "./replay";
import { useAnswer } from "./use-answer";

interface ReviewProps {
  /** The replay runs again whenever this is another object. */
  draft: Draft;
  current: PolicyView;
  verb: string;
  run: () => Promise<Answer<Applied>>;
  onDone: (applied: Applied) => void;
  onCancel: () => void;
}

/** The step before a text becomes the policy: what changes in it, and what that would have done. */
export function Review({ draft, current, verb, run, onDone, onCancel }: ReviewProps): ReactNode {
  const box = useRef<HTMLElement>(null);
  const { answer, fresh } = useAnswer("replayDraft", draft);
  const operation = useOperation();
  useEffect(() => box.current?.focus(), []);
  // The replay makes it taller, and its end has the button.
  useEffect(() => {
    if (fresh) box.current?.scrollIntoView({ block: "nearest" });
  }, [fresh]);
  const isRisky = answer?.ok && answer.value.counts.rejected + answer.value.counts.edited > 0;
  // A replay that fails for another reason must not keep an urgent block from being saved.
  const hasFaults = answer?.ok === false && answer.problem.code === "invalid_policy";
  return (
    <section
      ref={box}
      tabIndex={-1}
      aria-label="Review"
      className="card flex min-w-0 scroll-my-4 flex-col gap-3 border-accent p-3 outline-none sm:p-4"
    >
      <h2 className="text-base font-semibold">What would change</h2>
      <div aria-live="polite" className="flex flex-col gap-3">
        {!fresh && <p className="text-muted">Replaying recent requests…</p>}
        {fresh && answer?.ok && <ReplayReport replay={answer.value} />}
        {fresh && answer?.ok === false && <ProblemNotice problem={answer.problem} className="whitespace-pre-line" />}
      </div>
      <h3 className="mt-1 font-semibold">In the text</h3>
      <Difference before={current.text} after={draft.text} />
      {operation.problem && <ProblemNotice problem={operation.problem} className="whitespace-pre-line" />}
      <div className="flex flex-wrap justify-end gap-2">
        <Button onClick={onCancel}>Cancel</Button>
        <Button
          variant={isRisky ? "danger" : "primary"}
          busy={!fresh || hasFaults || operation.busy}
          onClick={() => operation.run(run, onDone)}
        >
          {verb} {isRisky && "anyway "}as version {current.version + 1}
        </Button>
      </div>
    </section>
  );
}
