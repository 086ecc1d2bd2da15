import { type FormEvent, type ReactNode, useMemo, useState } from "react";
import { CallCard } from "@/components/call/call-card";
import { CodeEditor } from "@/components/code/editor";
import { field } from "@/components/shared/inputs";
import { Button } from "@/components/ui/button";
import { TextField } from "@/components/ui/field";
import { Notice, ProblemNotice } from "@/components/ui/notice";
import { Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { Terms } from "@/components/ui/terms";
import type { Draft, Trial, TrialResult } from "@/lib/model/types/policy";
import { Verdict } from "./parts";
import { useAnswer } from "./use-answer";

const PAUSE_MS = 250;

function Outcome({ result }: { result: TrialResult }): ReactNode {
  const { when, detail, needs, inForce, rule } = result;
  const terms: [string, ReactNode][] = [
    ["The draft", <Verdict key="draft" effect={result.effect} rule={rule} />],
    ["Condition", when && <code>{when}</code>],
    ["Why", detail],
    [
      "Needs",
      needs
        .map(
          ({ approvals, approvers }) =>
            `${plural(approvals, "approval")} from ${approvers?.join(", ") ?? "any reviewer"}`,
        )
        .join("; "),
    ],
    ["In force", <Verdict key="now" {...inForce} />],
  ];
  return (
    <>
      <Terms>
        {terms.flatMap(([term, value]) =>
          value ? [<dt key={term}>{term}</dt>, <dd key={`${term}:`}>{value}</dd>] : [],
        )}
      </Terms>
      {rule !== "schema" && rule !== "scope" && <CallCard {...result} />}
    </>
  );
}

/** Once a call has been tried, its verdict follows the draft. */
export function TryCall({ draft }: { draft: Draft }): ReactNode {
  const [payload, setPayload] = useState("{}");
  const [context, setContext] = useState("");
  const [trial, setTrial] = useState<Trial>();
  const question = useMemo(() => (trial ? { ...draft, ...trial } : null), [draft, trial]);
  const { answer, fresh } = useAnswer("tryCall", question, PAUSE_MS);

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    setTrial({ agent: field(form, "agent").trim(), action: field(form, "action").trim(), payload, context });
  }

  const problem = answer?.ok === false ? answer.problem : undefined;
  return (
    <Section title="Try a call" lead="What the draft would say to one request. Nothing is sent or recorded.">
      <div className="card grid gap-4 p-3 sm:p-4 lg:grid-cols-2">
        <form onSubmit={submit} className="flex min-w-0 flex-col gap-3">
          <div className="grid gap-3 sm:grid-cols-2">
            <TextField label="Agent" name="agent" required autoComplete="off" spellCheck={false} />
            <TextField label="Action" name="action" required autoComplete="off" spellCheck={false} />
          </div>
          <CodeEditor
            label="Payload"
            language="json"
            value={payload}
            onChange={setPayload}
            className="max-h-72 min-h-24"
          />
          <CodeEditor
            label="Context (optional)"
            language="json"
            value={context}
            onChange={setContext}
            className="max-h-40"
          />
          <Button type="submit" className="self-start">
            Try it
          </Button>
        </form>
        <div aria-live="polite" aria-busy={!!trial && !fresh} className="flex min-w-0 flex-col gap-3">
          {!answer && <p className="m-auto text-muted max-lg:hidden">The verdict and the outbound call appear here.</p>}
          {problem?.code === "invalid_policy" && <Notice tone="warn">Fix the faults of the draft first.</Notice>}
          {problem && problem.code !== "invalid_policy" && <ProblemNotice problem={problem} />}
          {answer?.ok && <Outcome result={answer.value} />}
        </div>
      </div>
    </Section>
  );
}
