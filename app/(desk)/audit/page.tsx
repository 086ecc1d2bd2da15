import type { Metadata } from "next";
import type { ReactNode } from "react";
import { readFilter } from "@/components/audit/filter";
import { History } from "@/components/audit/history";
import { Log } from "@/components/audit/log";
import { requireActor } from "@/components/server/session";
import { type PageInput, param, withQuery } from "@/components/shared/inputs";

export async function generateMetadata({ searchParams }: PageInput): Promise<Metadata> {
  return { title: param(await searchParams, "request") ? "Request history" : "Audit log" };
}

export default async function AuditPage({ searchParams }: PageInput): Promise<ReactNode> {
  const params = await searchParams;
  const filter = readFilter((name) => param(params, name));
  const cursor = param(params, "cursor");
  const actor = await requireActor(withQuery("/audit", { ...filter, cursor }));
  return filter.request ? (
    <History actor={actor} id={filter.request} />
  ) : (
    <Log actor={actor} filter={filter} cursor={cursor} />
  );
}
