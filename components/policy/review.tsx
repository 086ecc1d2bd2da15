import { type FormEvent, type ReactNode, useEffect, useMemo, useRef } from "react";
import type { Account, Reply } from "@/components/shared/answers";
import { Button } from "@/components/ui/button";
import { ProblemNotice } from "@/components/ui/notice";
import { useOperation } from "@/components/ui/use-operation";
import type { Applied, Confirmations, Draft, PolicyView } from "@/lib/model/types/policy";
import { Changes } from "./changes";
import { ConfirmationFields, readConfirmations } from "./confirmations";
import { Difference } from "./difference";
import { ReplayReport } from "./replay";
import { useAnswer } from "./use-answer";

interface ReviewProps {
  /** The preview and the replay run again whenever this is another object. */
  draft: Draft;
  current: PolicyView;
  verb: string;
  run: (account: Account, confirmations: Confirmations) => Promise<Reply<Applied>>;
  onDone: (applied: Applied) => void;
  onCancel: () => void;
}

/** The step before a text becomes the policy: what changes in it, and what that would do and would have done. */
export function Review({ draft, current, verb, run, onDone, onCancel }: ReviewProps): ReactNode {
  const box = useRef<HTMLElement>(null);
  const operation = useOperation();
  // A refusal can mean that the preview is out of date, as when contents have become due since.
  const previewed = useMemo(() => ({ ...draft }), [draft, operation.problem]);
  const preview = useAnswer("previewDraft", previewed);
  const replay = useAnswer("replayDraft", draft);
  const fresh = preview.fresh && replay.fresh;
  useEffect(() => box.current?.focus(), []);
  // The answers make it taller.
  useEffect(() => {
    if (replay.fresh) box.current?.scrollIntoView({ block: "nearest" });
  }, [replay.fresh]);

  const found = preview.answer?.ok ? preview.answer.value : undefined;
  const counts = replay.answer?.ok ? replay.answer.value.counts : undefined;
  const isRisky =
    (counts && counts.rejected + counts.edited > 0) ||
    (found?.retentionCut?.withinHour.contents ?? 0) > 0 ||
    found?.changes.some(({ warnings }) => warnings.length > 0);
  const [problem] = [preview.answer, replay.answer].flatMap((answer) => (answer?.ok === false ? answer.problem : []));
  // A question that fails for another reason must not keep an urgent block from being saved.
  const cannotSave = problem?.code === "invalid_policy" || found?.unboundSecrets.some(({ isSet }) => !isSet);
  const busy = !fresh || !!cannotSave || operation.busy;

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const confirmations = readConfirmations(new FormData(event.currentTarget));
    if (!busy) operation.run((account) => run(account, confirmations), onDone);
  }

  return (
    <section
      ref={box}
      tabIndex={-1}
      aria-label="Review"
      className="card flex min-w-0 scroll-my-4 flex-col gap-3 border-accent p-3 outline-none sm:p-4"
    >
      <h2 className="text-base font-semibold">What would change</h2>
      <div aria-live="polite" className="flex flex-col gap-3">
        {found && <Changes preview={found} />}
        {!replay.fresh && <p className="text-muted">Replaying recent requests…</p>}
        {replay.fresh && replay.answer?.ok && <ReplayReport replay={replay.answer.value} />}
        {fresh && problem && <ProblemNotice problem={problem} className="whitespace-pre-line" />}
      </div>
      <h3 className="mt-1 font-semibold">In the text</h3>
      <Difference before={current.text} after={draft.text} />
      <form onSubmit={submit} className="flex flex-col gap-3">
        {found && <ConfirmationFields preview={found} />}
        {operation.problem && <ProblemNotice problem={operation.problem} className="whitespace-pre-line" />}
        <div className="flex flex-wrap justify-end gap-2">
          <Button onClick={onCancel}>Cancel</Button>
          <Button type="submit" variant={isRisky ? "danger" : "primary"} busy={busy}>
            {verb} {isRisky && "anyway "}as version {current.version + 1}
          </Button>
        </div>
      </form>
    </section>
  );
}
