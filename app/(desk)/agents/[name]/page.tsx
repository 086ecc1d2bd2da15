import type { Metadata } from "next";
import Link from "next/link";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { Checks, GuardCounts, Measures } from "@/components/agents/calibration";
import { Keys, Rotation } from "@/components/agents/keys";
import { ScopeForm } from "@/components/agents/scope-form";
import { AgentBadges, AgentSwitch, Scope } from "@/components/agents/standing";
import { LimitGauge } from "@/components/guards/limits";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { withQuery } from "@/components/shared/inputs";
import { buttonClass } from "@/components/ui/button";
import { Page, Section } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Agent" };

const LINKS = { Runs: "/runs", "Audit entries": "/audit" };

export default async function AgentPage({ params }: { params: Promise<{ name: string }> }): Promise<ReactNode> {
  const wanted = (await params).name;
  const actor = await requireActor(`/agents/${wanted}`);
  const answer = await holdpoint().operations.calibrateAgent(actor, { name: wanted });
  if (!answer.ok && ["not_found", "invalid_input"].includes(answer.problem.code)) notFound();
  const calibration = unwrap(answer);
  const { agent, runs, measures, guards, limits, keys } = calibration;
  const canChange = actor.role === "admin" && agent.state !== "revoked";

  return (
    <Page
      title={agent.name}
      badges={<AgentBadges agent={agent} />}
      lead={<Scope agent={agent} />}
      actions={
        <>
          {Object.entries(LINKS).map(([label, path]) => (
            <Link
              key={path}
              href={withQuery(path, { agent: agent.name })}
              prefetch={false}
              className={buttonClass({ size: "sm" })}
            >
              {label}
            </Link>
          ))}
          <AgentSwitch agent={agent} viewer={actor.role} />
        </>
      }
    >
      <Section
        title="Typical runs"
        lead={
          runs > 0
            ? `From its latest ${plural(runs, "named run")}; 95 in 100 stay within p95. Thresholds are set in the policy.`
            : "It has had no named run yet, so there is nothing to compare its thresholds with."
        }
      >
        <Measures measures={measures} runs={runs} />
      </Section>
      <div className="grid items-start gap-6 md:grid-cols-2">
        <Section title="Guards" lead="A person overrules by resuming, dismissing or approving.">
          <GuardCounts guards={guards} />
        </Section>
        <Section title="Checks" lead="As the policy sets them for this agent.">
          <Checks calibration={calibration} />
        </Section>
      </div>
      <Section title="Limits" lead={limits.length === 0 && "No limit over a span of time covers this agent."}>
        {limits.length > 0 && (
          <ul className="card grid gap-x-8 gap-y-4 p-4 sm:grid-cols-2">
            {limits.map((limit) => (
              <LimitGauge key={limit.id} limit={limit} />
            ))}
          </ul>
        )}
      </Section>
      {canChange && (
        <Section title="Scope and dry run" lead="Whatever is outside the scope is blocked, before any rule is asked.">
          <ScopeForm agent={agent} />
        </Section>
      )}
      <Section
        title="Keys"
        lead={canChange && "Rotating makes a new key. The older ones can overlap, so the agent never waits."}
      >
        <Keys keys={agent.state === "revoked" ? [] : keys} />
        {canChange && <Rotation name={agent.name} prefix={agent.prefix} />}
      </Section>
    </Page>
  );
}
