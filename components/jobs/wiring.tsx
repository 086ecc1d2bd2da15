import type { ReactNode } from "react";
import { CodeBlock } from "@/components/ui/code-block";
import { CommandBlock } from "@/components/ui/command";
import type { JobDetail } from "@/lib/model/types/job";
import { RenewPing } from "./renew-ping";

/** The two ways to report a job's runs. */
export function Wiring({
  job,
  publicUrl,
  isAdmin,
}: {
  job: JobDetail;
  publicUrl: string;
  isAdmin: boolean;
}): ReactNode {
  const { name, agent, pingUrl, provenByPing } = job;
  return (
    <div className="flex flex-col gap-3">
      <p>
        Put this before the command in your scheduler, with <code>HOLDPOINT_KEY</code> set to a key of {agent}. It
        reports the start, the exit code, the output and the tokens.
      </p>
      <CommandBlock label="Command" text={`HOLDPOINT_URL=${publicUrl} holdpoint-agent run --job ${name} -- COMMAND`} />
      {pingUrl === null ? (
        <p className="text-muted">The ping URL is a credential, and is shown to reviewers and admins.</p>
      ) : (
        <>
          <p>
            Or call the ping URL when the command has ended well, and add <code>/start</code> or <code>/fail</code> at
            those moments. {provenByPing || "This job asks for proof, so a bare ping does not make it OK. "}
            Keep the URL secret: opening it counts as a run.
          </p>
          <CodeBlock label="Ping URL" text={pingUrl} />
        </>
      )}
      {isAdmin && (
        <div>
          <RenewPing name={name} pingUrl={pingUrl} />
        </div>
      )}
    </div>
  );
}
