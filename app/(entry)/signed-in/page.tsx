import type { Metadata } from "next";
import Link from "next/link";
import type { ReactNode } from "react";
import { requireActor } from "@/components/server/session";
import { EntryCard } from "@/components/shell/entry-card";

export const metadata: Metadata = { title: "Signed in" };

/** Where a sign-in ends that was opened from a page whose session had ended. */
export default async function SignedInPage(): Promise<ReactNode> {
  const { email } = await requireActor("/signed-in");
  return (
    <EntryCard
      title="You are signed in again"
      lead={`Close this tab to carry on where you were, as ${email}. What you typed is still there, and has not been sent.`}
    >
      <Link href="/" prefetch={false} className="link">
        Or open the inbox
      </Link>
    </EntryCard>
  );
}
