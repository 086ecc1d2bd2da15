import { BellOff } from "lucide-react";
import Link from "next/link";
import type { ReactNode } from "react";
import { buttonClass } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { CommandBlock } from "@/components/ui/command";
import { EmptyState } from "@/components/ui/empty-state";

const EXAMPLE = `channels:
  team:
    type: slack
    url: "\${secret.SLACK_URL}"`;

export function NoChannels(): ReactNode {
  return (
    <div className="card">
      <EmptyState icon={BellOff} title="No channels yet">
        Nobody hears of a held request or a failed job unless they look here. Name a channel in the policy: email,
        slack, ntfy or webhook.
      </EmptyState>
      <div className="mx-auto -mt-8 flex max-w-md flex-col gap-3 px-4 pb-12">
        <CommandBlock label="Restart the server with the secret" text="HOLDPOINT_SECRET_SLACK_URL=… holdpoint serve" />
        <CodeBlock label="Add this to the policy" text={EXAMPLE} />
        <Link href="/policy" prefetch={false} className={buttonClass()}>
          Open the policy
        </Link>
      </div>
    </div>
  );
}
