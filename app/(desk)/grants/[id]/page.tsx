import type { Metadata } from "next";
import Link from "next/link";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { GrantCard } from "@/components/grants/card";
import { KeepFresh } from "@/components/jobs/keep-fresh";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { buttonClass } from "@/components/ui/button";
import { Page } from "@/components/ui/page";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Grant" };

export default async function GrantPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  const actor = await requireActor(`/grants/${id}`);
  const answer = await holdpoint().operations.getGrant(actor, { id });
  if (!answer.ok && answer.problem.code === "not_found") notFound();
  return (
    <Page
      title="Grant"
      lead={<code>{id}</code>}
      actions={
        <Link href="/grants" prefetch={false} className={buttonClass()}>
          All grants
        </Link>
      }
    >
      <KeepFresh />
      <GrantCard grant={unwrap(answer)} mayRevoke={actor.role !== "auditor"} />
    </Page>
  );
}
