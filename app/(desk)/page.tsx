import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { InboxDesk } from "@/components/inbox/desk";
import { ROWS_AT_A_TIME } from "@/components/inbox/rows";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { type PageInput, param, withQuery } from "@/components/shared/inputs";
import { ProblemNotice } from "@/components/ui/notice";
import { holdpoint } from "@/lib/server/handle";
import { embeddable } from "./inbox/embed";

export const metadata: Metadata = { title: "Inbox" };

export default async function InboxPage({ searchParams }: PageInput): Promise<ReactNode> {
  const params = await searchParams;
  const filter = { agent: param(params, "agent"), action: param(params, "action"), mine: param(params, "mine") };
  const opened = param(params, "request");
  const actor = await requireActor(withQuery("/", { ...filter, request: opened }));
  const { operations, publicUrl } = holdpoint();

  const listed = await operations.listInbox(actor, { ...filter, mine: Boolean(filter.mine), limit: ROWS_AT_A_TIME });
  if (!listed.ok && listed.problem.code === "invalid_input") {
    return <ProblemNotice problem={listed.problem} className="m-4" />;
  }
  const inbox = unwrap(listed);
  if (opened && !inbox.items.some(({ id }) => id === opened)) redirect(`/requests/${encodeURIComponent(opened)}`);

  const id = opened ?? inbox.items[0]?.id;
  const review = id ? embeddable(unwrap(await operations.reviewRequest(actor, { id }))) : null;
  const { hasDecisions } = unwrap(await operations.getOverview(actor));
  const agents = hasDecisions ? [] : unwrap(await operations.findAgents(actor, {})).items;
  const agent = agents.find(({ state }) => state === "active");
  const earlierAgent = agent ? { ...agent, publicUrl } : null;
  return <InboxDesk first={{ inbox, id, review }} viewer={actor.role} {...{ hasDecisions, earlierAgent }} />;
}
