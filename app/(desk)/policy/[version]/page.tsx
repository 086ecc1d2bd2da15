import type { Metadata } from "next";
import Link from "next/link";
import { notFound } from "next/navigation";
import type { ReactNode } from "react";
import { CodeEditor } from "@/components/code/editor";
import { Difference } from "@/components/policy/difference";
import { Saved } from "@/components/policy/history";
import { RollBack } from "@/components/policy/roll-back";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { Badge } from "@/components/ui/badge";
import { buttonClass } from "@/components/ui/button";
import { Page, Section } from "@/components/ui/page";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Policy" };

export default async function VersionPage({ params }: { params: Promise<{ version: string }> }): Promise<ReactNode> {
  const version = Number(/^[1-9]\d{0,8}$/.exec((await params).version)?.[0]);
  const actor = await requireActor(version ? `/policy/${version}` : "/policy");
  const show = async (wanted?: number) => unwrap(await holdpoint().operations.showPolicy(actor, { version: wanted }));
  const current = await show();
  if (!(version <= current.version)) notFound();
  const inForce = version === current.version;
  const shown = inForce ? current : await show(version);
  const before = version > 1 ? (await show(version - 1)).text : undefined;
  return (
    <Page
      title={`Version ${version} of the policy`}
      badges={inForce && <Badge tone="ok">In force</Badge>}
      lead={<Saved {...shown} />}
      actions={
        <Link href="/policy" prefetch={false} className={buttonClass()}>
          Back to the policy
        </Link>
      }
    >
      {actor.role === "admin" && !inForce && <RollBack to={shown} current={current} />}
      {before !== undefined && (
        <Section title={`Changes from version ${version - 1}`}>
          <Difference before={before} after={shown.text} />
        </Section>
      )}
      <Section title="Text">
        <CodeEditor label={`Version ${version}`} hideLabel language="yaml" value={shown.text} />
      </Section>
    </Page>
  );
}
