import { type ReactNode, useEffect, useRef, useState } from "react";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { Facts, Row, Rows } from "@/components/ui/rows";
import { Time } from "@/components/ui/time";
import { useOperation } from "@/components/ui/use-operation";
import type { Draft, Suggestion } from "@/lib/model/types/policy";
import { type AnswerTo, ask } from "./ask";
import { Asked, EffectBadge, Examples } from "./parts";
import { useAnswer } from "./use-answer";

/** Reading the history costs far more than a check, so it waits for a real pause in the typing. */
const PAUSE_MS = 1500;

function SuggestionRow({ suggestion, children }: { suggestion: Suggestion; children: ReactNode }): ReactNode {
  const { rule, yaml, evidence, onlyReads, openFields, personalFields } = suggestion;
  const [did, never] = rule.effect === "allow" ? ["Approved", "rejected"] : ["Rejected", "approved"];
  return (
    <Row
      title={<Asked action={rule.action} agents={rule.agent} />}
      badge={<EffectBadge effect={rule.effect} />}
      facts={
        <Facts>
          <span>
            {did} {plural(evidence.decisions, "time")} by {plural(evidence.people, "person", "people")} in{" "}
            {plural(evidence.runs, "run")}, and never {never}; last asked <Time at={evidence.lastAt} />
          </span>
          <Examples ids={evidence.examples} />
        </Facts>
      }
      below={
        <>
          <pre className="rounded-md bg-sunken px-3 py-2 font-mono text-code whitespace-pre-wrap wrap-anywhere">
            {yaml}
          </pre>
          {rule.effect === "allow" && !onlyReads && (
            <p className="mt-1.5 text-[0.8125rem] text-warn">
              Nothing says that this action only reads. Whatever it does would run unseen
              {openFields.length > 0 && `, with any value in ${openFields.join(", ")}`}.
            </p>
          )}
          {personalFields.length > 0 && (
            <p className="mt-1.5 text-[0.8125rem] text-warn">
              It may write personal data into the policy, which is never erased.
            </p>
          )}
        </>
      }
    >
      {children}
    </Row>
  );
}

interface SuggestionsProps {
  /** Null while it is not known to be free of faults. */
  draft: Draft | null;
  text: string;
  onEdit: (text: string) => void;
}

export function Suggestions({ draft, text, onEdit }: SuggestionsProps): ReactNode {
  const [firstText] = useState(text);
  const { answer, fresh } = useAnswer("suggestRules", draft, text === firstText ? 0 : PAUSE_MS);
  const operation = useOperation();
  const status = useRef<HTMLDivElement>(null);
  const latest = useRef({ text, onEdit });
  useEffect(() => {
    latest.current = { text, onEdit };
  });
  /** Rules that were added, and the text that this left. Until the next answer, the others hold for that text too. */
  const [added, setAdded] = useState<{ ids: string[]; text: string }>();
  const justAdded = added?.text === text ? added.ids : [];

  function onAdded({ rule }: Suggestion, result: { text: string }): void {
    // What was typed meanwhile must not be overwritten.
    if (latest.current.text !== text) return;
    latest.current.onEdit(result.text);
    setAdded({ ids: [...justAdded, rule.id], text: result.text });
    status.current?.focus({ preventScroll: true });
  }

  function addButton(suggestion: Suggestion): ReactNode {
    const { rule, personalFields } = suggestion;
    const add = (): Promise<AnswerTo<"addRule">> => ask("addRule", { text, rule });
    const onDone = (result: { text: string }): void => onAdded(suggestion, result);
    const busy = operation.busy || (!fresh && justAdded.length === 0);
    if (personalFields.length > 0 && !busy)
      return (
        <Confirm verb="Add" subject={`${rule.id} to your draft`} variant="primary" run={add} onDone={onDone}>
          The rule spells out {personalFields.join(", ")}, which may be personal data. Once it is saved, it stays in the
          policy's history and the audit log for good. Neither retention nor an erasure removes it.
        </Confirm>
      );
    return (
      <Button size="sm" aria-label={`Add to draft: ${rule.id}`} busy={busy} onClick={() => operation.run(add, onDone)}>
        Add to draft
      </Button>
    );
  }

  const found = answer?.ok ? answer.value : undefined;
  const offered = found?.suggestions.filter(({ rule }) => fresh || !justAdded.includes(rule.id)) ?? [];
  return (
    <Section
      title="Suggested rules"
      lead="From what people have decided. A rule only goes into your draft; you save it."
    >
      <div ref={status} tabIndex={-1} role="status" className="outline-none empty:-mt-3">
        {justAdded.length > 0 && <Notice tone="ok">Added to your draft: {justAdded.join(", ")}.</Notice>}
      </div>
      {operation.problem && <ProblemNotice problem={operation.problem} />}
      {answer?.ok === false && <ProblemNotice problem={answer.problem} />}
      {!answer && <p className="text-muted">They appear here once the draft is known to have no faults.</p>}
      {offered.length > 0 && (
        <Rows label="Suggested rules">
          {offered.map((suggestion) => (
            <SuggestionRow key={suggestion.yaml} suggestion={suggestion}>
              {addButton(suggestion)}
            </SuggestionRow>
          ))}
        </Rows>
      )}
      {found && found.withheld.length > 0 && (
        <details>
          <summary className="py-1 font-medium">Often decided, but given no rule ({found.withheld.length})</summary>
          <div className="mt-1">
            <Rows label="Given no rule">
              {found.withheld.map(({ agent, action, why }) => (
                <Row
                  key={`${agent}/${action}`}
                  title={<Asked action={action} agents={[agent]} />}
                  facts={<Facts>{why}</Facts>}
                />
              ))}
            </Rows>
          </div>
        </details>
      )}
      {found && (
        <p className="text-[0.8125rem] text-muted">
          {offered.length === 0 &&
            `Nothing to suggest. A rule takes ${found.needed.allow} approvals, or ${found.needed.block} rejections, of one action of one agent. `}
          {found.coverage.summary}
        </p>
      )}
    </Section>
  );
}
