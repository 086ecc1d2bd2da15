import type { Metadata } from "next";
import type { ReactNode } from "react";
import { CodeEditor } from "@/components/code/editor";
import { History } from "@/components/policy/history";
import { Workbench } from "@/components/policy/workbench";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { type PageInput, param } from "@/components/shared/inputs";
import { Badge } from "@/components/ui/badge";
import { Page } from "@/components/ui/page";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Policy" };

export default async function PolicyPage({ searchParams }: PageInput): Promise<ReactNode> {
  const actor = await requireActor("/policy");
  const cursor = /^\d{1,9}$/.exec(param(await searchParams, "cursor") ?? "")?.[0];
  const { operations } = holdpoint();
  const current = unwrap(await operations.showPolicy(actor, {}));
  const versions = unwrap(await operations.listPolicies(actor, { cursor }));
  const isAdmin = actor.role === "admin";
  const lead =
    current.version === 0
      ? "There is no policy yet, so every request waits for a person."
      : "Which requests run at once, which wait for a person, and which are blocked.";
  return (
    <Page
      title="Policy"
      badges={current.version > 0 && <Badge tone="accent">Version {current.version}</Badge>}
      lead={isAdmin ? lead : `${lead} Only an admin can change it.`}
    >
      {isAdmin && <Workbench current={current} email={actor.email} />}
      {!isAdmin && current.version > 0 && (
        <CodeEditor label="Policy" hideLabel language="yaml" value={current.text} className="max-h-[70dvh]" />
      )}
      {current.version > 0 && <History versions={versions} cursor={cursor} inForce={current.version} />}
    </Page>
  );
}
