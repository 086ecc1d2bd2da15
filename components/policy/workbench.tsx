"use client";

import { useRouter } from "next/navigation";
import { type ReactNode, useEffect, useEffectEvent, useMemo, useRef, useState } from "react";
import { CodeEditor } from "@/components/code/editor";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import type { DraftCheck, PolicyView } from "@/lib/model/types/policy";
import { savePolicy } from "./actions";
import { Conflict } from "./conflict";
import { Review } from "./review";
import { Suggestions } from "./suggestions";
import { TryCall } from "./try-call";
import { useAnswer } from "./use-answer";
import { useDraft } from "./use-draft";

const PAUSE_MS = 250;

const FIRST_TEXT = `# What no rule names waits for a person. Block beats hold, and hold beats allow.
default: hold

rules:
  # - { id: reads, action: [ticket.get, "*.search"], effect: allow }
`;

function Standing({ check }: { check: DraftCheck | undefined }): ReactNode {
  if (!check) return <Badge>Checking…</Badge>;
  const { faults, warnings } = check;
  if (faults.length > 0) return <Badge tone="danger">{plural(faults.length, "fault")}</Badge>;
  if (warnings.length > 0) return <Badge tone="warn">{plural(warnings.length, "warning")}</Badge>;
  return <Badge tone="ok">No faults</Badge>;
}

/** The editor, and all that works on its draft. */
export function Workbench({ current, email }: { current: PolicyView; email: string }): ReactNode {
  const router = useRouter();
  const reviewButton = useRef<HTMLButtonElement>(null);
  const { kept, keep, keepOnDisk, openOther } = useDraft(email);
  const [reviewing, setReviewing] = useState(false);
  const [saved, setSaved] = useState<string>();
  const untouched = current.version === 0 ? FIRST_TEXT : current.text;
  const { text, base, baseText } = kept ?? { text: untouched, base: current.version, baseText: untouched };
  const draft = useMemo(() => ({ text, base }), [text, base]);
  const { answer, fresh } = useAnswer("checkDraft", draft, PAUSE_MS);
  const check = answer?.ok ? answer.value : undefined;
  const isSound = fresh && check?.faults.length === 0;
  const staysInTab = !check || check.faults.length > 0 || check.showsCredentials;
  const remarks = useMemo(
    () => check && [...check.faults, ...check.warnings.map((warning) => ({ ...warning, isWarning: true }))],
    [check],
  );
  const isBehind = base !== current.version;

  const onChecked = useEffectEvent(({ version, showsCredentials }: DraftCheck) => {
    if (version !== current.version) router.refresh();
    // Another tab has saved this very draft.
    if (kept?.text === current.text) keep(null);
    // A draft with faults cannot be searched for credentials.
    if (isSound && !showsCredentials) keepOnDisk();
  });
  useEffect(() => {
    if (check) onChecked(check);
  }, [check]);

  function edit(next: string, from = { base, baseText }): void {
    keep(next === from.baseText ? null : { ...from, text: next });
    setReviewing(false);
    setSaved(undefined);
  }

  function endReview(): void {
    setReviewing(false);
    reviewButton.current?.focus();
  }

  return (
    <>
      <section aria-label="Draft" className="flex min-w-0 flex-col gap-3">
        <CodeEditor
          label="Policy"
          hideLabel
          language="yaml"
          value={text}
          onChange={edit}
          faults={remarks}
          className="max-h-[60dvh] min-h-56"
        />
        <div className="flex flex-wrap items-center gap-2">
          <p className="mr-auto flex flex-wrap items-center gap-2 text-[0.8125rem] text-muted">
            {answer?.ok !== false && <Standing check={fresh ? check : undefined} />}
            {kept && `Not saved. This ${staysInTab ? "tab" : "browser"} keeps your draft.`}
          </p>
          {kept && (
            <Confirm
              verb="Discard"
              subject="your draft"
              run={async () => ({ ok: true, value: null })}
              onDone={() => edit(baseText)}
            >
              The editor goes back to the policy in force.
            </Confirm>
          )}
          <Button
            ref={reviewButton}
            size="sm"
            variant={reviewing ? "secondary" : "primary"}
            busy={!kept || isBehind || (fresh && !!check?.faults.length)}
            onClick={() => setReviewing(true)}
          >
            Review and save
          </Button>
        </div>
        {answer?.ok === false && <ProblemNotice problem={answer.problem} />}
        {kept && check?.showsCredentials && (
          <Notice tone="warn">
            A credential is written out in the draft, and would be stored with the policy.{" "}
            <code>{"${secret.NAME}"}</code> keeps it out of the database.
          </Notice>
        )}
        {saved && (
          <Notice tone="ok" role="status">
            {saved}
          </Notice>
        )}
        {openOther && (
          <Notice>
            This browser also keeps a draft from another tab.{" "}
            <button type="button" className="link" onClick={openOther}>
              Open that draft
            </button>
          </Notice>
        )}
        {kept && isBehind && (
          <Conflict
            key={current.version}
            draft={kept}
            autoFocus={reviewing}
            current={current}
            onSettled={(next) => edit(next, { base: current.version, baseText: current.text })}
          />
        )}
        {reviewing && !isBehind && (
          <Review
            draft={draft}
            current={current}
            verb="Save"
            run={(account, confirmations) => savePolicy(account, { text, base, ...confirmations })}
            onCancel={endReview}
            onDone={({ version, changed }) => {
              keep(null);
              endReview();
              setSaved(changed ? `Version ${version} is in force.` : `Version ${version} is this policy already.`);
            }}
          />
        )}
      </section>
      <Suggestions draft={isSound ? draft : null} text={text} onEdit={edit} />
      <TryCall draft={draft} />
    </>
  );
}
