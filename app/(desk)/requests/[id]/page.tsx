import type { Metadata } from "next";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { embeddable } from "@/app/(desk)/inbox/embed";
import { RequestScreen } from "@/components/request/screen";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Request" };

export default async function RequestPage({ params }: { params: Promise<{ id: string }> }): Promise<ReactNode> {
  const { id } = await params;
  const actor = await requireActor(`/requests/${id}`);
  const answer = await holdpoint().operations.reviewRequest(actor, { id });
  if (!answer.ok && ["not_found", "invalid_input"].includes(answer.problem.code)) notFound();
  return <RequestScreen key={id} id={id} viewer={actor.role} first={embeddable(unwrap(answer))} />;
}
