import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { FloodScreen } from "@/components/flood/screen";
import { requireActor } from "@/components/server/session";
import { type PageInput, param, withQuery } from "@/components/shared/inputs";

export const metadata: Metadata = { title: "Similar requests" };

/** The browser fetches the group itself, since drawing hundreds of requests here would hold up every agent. */
export default async function SimilarPage({ searchParams }: PageInput): Promise<ReactNode> {
  const params = await searchParams;
  const [agent, action, mine] = ["agent", "action", "mine"].map((name) => param(params, name));
  const address = withQuery("/requests/similar", { agent, action, mine });
  const actor = await requireActor(address);
  if (!agent || !action) redirect("/");
  return <FloodScreen key={address} filter={{ agent, action, mine }} decides={actor.role !== "auditor"} />;
}
