import { CircleCheck } from "lucide-react";
import type { Metadata } from "next";
import type { ReactNode } from "react";
import { Board } from "@/components/attention/board";
import { Group } from "@/components/attention/group";
import { SetAside } from "@/components/attention/set-aside";
import { Stopped } from "@/components/attention/stopped-run";
import { requireActor } from "@/components/server/session";
import { type PageInput, param, withQuery } from "@/components/shared/inputs";
import { EmptyState } from "@/components/ui/empty-state";
import { Notice } from "@/components/ui/notice";
import { Page } from "@/components/ui/page";
import { plural } from "@/components/ui/plural";
import { readAttention } from "./read";

export const metadata: Metadata = { title: "Needs attention" };

export default async function AttentionPage({ searchParams }: PageInput): Promise<ReactNode> {
  const open = param(await searchParams, "open");
  const actor = await requireActor(withQuery("/attention", { open }));
  const { attention, setAside, groups, stopped, version } = await readAttention(actor);
  const unlisted = groups.reduce((rest, group) => rest - group.count, attention - stopped.length - setAside.length);
  // The latest trouble goes last, so that a new failure does not reorder what a person is working on.
  const ordered = groups.toSorted((a, b) => a.firstAt.localeCompare(b.firstAt));

  return (
    <Page
      title="Needs attention"
      lead="Runs that a guard stopped, and calls that failed, may have run, or ran without proof. None goes on or is repeated unless a person says so."
    >
      <Board version={version} lastStop={Math.max(0, ...stopped.map(({ stopEntry }) => stopEntry ?? 0))}>
        <SetAside works={setAside} />
        {unlisted > 0 && <Notice>{plural(unlisted, "older item")} will appear as these are settled.</Notice>}
        {stopped.toReversed().map((run) => (
          <Stopped key={`${run.agent}/${run.run}`} stopped={run} canAct={actor.role !== "auditor"} />
        ))}
        {ordered.map((group) => (
          <Group
            key={JSON.stringify([group.connector, group.status, group.fault])}
            group={group}
            actor={actor}
            open={open}
          />
        ))}
        {groups.length + stopped.length + setAside.length === 0 && (
          <div className="card">
            <EmptyState icon={CircleCheck} title="Nothing needs attention">
              Passing faults are retried quietly. Only what lasts, or is in doubt, shows up here.
            </EmptyState>
          </div>
        )}
      </Board>
    </Page>
  );
}
