import type { Metadata } from "next";
import Link from "next/link";
import type { ReactNode } from "react";
import { WelcomeForm } from "@/components/entry/welcome-form";
import { unwrap } from "@/components/shared/answers";
import { type PageInput, param } from "@/components/shared/inputs";
import { EntryCard } from "@/components/shell/entry-card";
import { buttonClass } from "@/components/ui/button";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Welcome" };

export default async function WelcomePage({ searchParams }: PageInput): Promise<ReactNode> {
  const token = param(await searchParams, "token") ?? "";
  const answer = await holdpoint().operations.inspectLink({ token });
  if (!answer.ok && answer.problem.status < 500) {
    const { passwords } = holdpoint();
    return (
      <EntryCard
        title="This link no longer works"
        lead={
          passwords
            ? "A link works once and for a limited time. If you have set your password with it, sign in. Otherwise ask an admin for a new one."
            : answer.problem.detail
        }
        footer={passwords && <p>No admin yet? Start the server again, and it prints a new link.</p>}
      >
        <Link href="/sign-in" className={buttonClass({ size: "lg" })}>
          Go to sign-in
        </Link>
      </EntryCard>
    );
  }

  const link = unwrap(answer);
  const heading =
    link.purpose === "setup"
      ? { title: "Create the admin", lead: "This first account adds agents, invites people and decides requests." }
      : { title: "Set your password", lead: `You will sign in as ${link.email}.` };
  return (
    <EntryCard {...heading}>
      <WelcomeForm token={token} link={link} />
    </EntryCard>
  );
}
