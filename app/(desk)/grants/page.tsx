import { TicketCheck } from "lucide-react";
import type { Metadata } from "next";
import Link from "next/link";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { GrantCard } from "@/components/grants/card";
import { KeepFresh } from "@/components/jobs/keep-fresh";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { type PageInput, param, withQuery } from "@/components/shared/inputs";
import { buttonClass } from "@/components/ui/button";
import { EmptyState } from "@/components/ui/empty-state";
import { Page } from "@/components/ui/page";
import { PageLinks } from "@/components/ui/page-links";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Grants" };

export default async function GrantsPage({ searchParams }: PageInput): Promise<ReactNode> {
  const params = await searchParams;
  const show = param(params, "show") === "all" ? "all" : undefined;
  const cursor = param(params, "cursor");
  const actor = await requireActor(withQuery("/grants", { show }));
  const answer = await holdpoint().operations.listGrants(actor, { show, cursor });
  if (!answer.ok && answer.problem.code === "invalid_input") notFound();
  const { items, next } = unwrap(answer);
  return (
    <Page
      title="Grants"
      lead="A grant lets requests like an approved one pass without a person, for a time."
      actions={
        <Link href={show ? "/grants" : "/grants?show=all"} prefetch={false} className={buttonClass()}>
          {show ? "Hide ended grants" : "Show ended grants"}
        </Link>
      }
    >
      <KeepFresh />
      {items.length === 0 && (
        <div className="card">
          <EmptyState icon={TicketCheck} title={show ? "No grant has been made" : "No grant is open"}>
            After you approve a request, choose “Allow similar” to be asked less often.
          </EmptyState>
        </div>
      )}
      {items.map((grant) => (
        <GrantCard key={grant.id} grant={grant} mayRevoke={actor.role !== "auditor"} />
      ))}
      <PageLinks hrefAt={(at) => withQuery("/grants", { show, cursor: at })} cursor={cursor} next={next} />
    </Page>
  );
}
