import { CalendarClock } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { buttonClass } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { EmptyState } from "@/components/ui/empty-state";

const EXAMPLE = `jobs:
  briefing:
    agent: assistant
    cron: "0 7 * * *"
    requires: [email.send]`;

export function NoJobs(): ReactNode {
  return (
    <div className="card">
      <EmptyState icon={CalendarClock} title="No jobs yet">
        An agent on a schedule can exit 0 and deliver nothing for weeks. Name it in the policy, and Holdpoint notices
        when it does not start, hangs or has nothing to show.
      </EmptyState>
      <div className="mx-auto -mt-8 flex max-w-md flex-col gap-3 px-4 pb-12">
        <CodeBlock label="Add this to the policy" text={EXAMPLE} />
        <Link href="/policy" prefetch={false} className={buttonClass()}>
          Open the policy
        </Link>
      </div>
    </div>
  );
}
