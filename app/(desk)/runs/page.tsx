import type { Metadata } from "next";
import type { ReactNode } from "react";
import { embeddable } from "@/app/(desk)/inbox/embed";
import { RunList } from "@/components/runs/list";
import { RunScreen } from "@/components/runs/screen";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { type PageInput, param, withQuery } from "@/components/shared/inputs";
import { DeadEnd } from "@/components/shell/dead-end";
import { holdpoint } from "@/lib/server/handle";

export async function generateMetadata({ searchParams }: PageInput): Promise<Metadata> {
  return { title: param(await searchParams, "run") ? "Run" : "Runs" };
}

export default async function RunsPage({ searchParams }: PageInput): Promise<ReactNode> {
  const params = await searchParams;
  const [agent, run, cursor, step] = ["agent", "run", "cursor", "step"].map((name) => param(params, name));
  const address = withQuery("/runs", { agent, run, cursor, step });
  const actor = await requireActor(address);
  if (!run) return <RunList actor={actor} agent={agent} cursor={cursor} />;

  const place = { agent: agent ?? "", run, cursor };
  const answer = await holdpoint().operations.getRun(actor, place);
  if (!answer.ok && answer.problem.status < 500) {
    return <DeadEnd title="No such run">No run has this agent and name. Check that the link is complete.</DeadEnd>;
  }
  const first = embeddable(unwrap(answer));
  return (
    <RunScreen
      key={address}
      {...place}
      step={step}
      first={first}
      canAct={actor.role !== "auditor"}
      canErase={actor.role === "admin"}
    />
  );
}
