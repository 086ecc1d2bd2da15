import type { ReactNode } from "react";
import { CallCard } from "@/components/call/call-card";
import { VisibleText } from "@/components/call/visible-text";
import { Needed } from "@/components/request/approvals";
import { Notice } from "@/components/ui/notice";
import { StatusBadge } from "@/components/ui/status-badge";
import type { EditPreview } from "@/lib/model/types/decision";
import type { RequestView } from "@/lib/model/types/request";
import { Changes } from "./changes";

function Judgement({ preview: { outcome, cause, approval, changed } }: { preview: EditPreview }): ReactNode {
  if (outcome === "blocked") {
    return (
      <Notice tone="danger" role="alert" title="The policy blocks this edit">
        <VisibleText text={cause?.message ?? ""} />
      </Notice>
    );
  }
  return (
    <Notice tone="accent" role="status" title={changed ? "The policy permits this edit" : "You have changed nothing"}>
      {outcome === "runs" ? "Your approval is the last one that it needs." : "After you, others must approve it."}
      {outcome === "waits" && approval && <Needed approval={approval} />}
    </Notice>
  );
}

/** An edit before it is approved: the policy's word, the difference, and the call as it would be. */
export function Preview({ request, preview }: { request: RequestView; preview: EditPreview }): ReactNode {
  const { payload, call, lifted, duplicate, injection } = preview;
  // Without a call the card would say that the agent runs it.
  const hasCall = call !== null || request.call === null;
  return (
    <>
      <Judgement preview={preview} />
      {lifted.length > 0 && (
        <Notice tone="warn" title="Your edit takes it out from under a rule">
          As it stands it needs several or named people ({lifted.join(", ")}). With your edit it does not.
        </Notice>
      )}
      {duplicate && (
        <Notice tone="warn" title="Another request is equal to your edit">
          Approving it may do the same thing twice.{" "}
          <a href={`/requests/${duplicate.id}`} target="_blank" rel="noreferrer" className="link">
            See it in a new tab
          </a>{" "}
          <StatusBadge status={duplicate.status} />
        </Notice>
      )}
      {injection && (
        <Notice tone="warn" title="Possible prompt injection in the edited payload">
          The rule <code>{injection}</code> matches it.
        </Notice>
      )}
      {preview.changed && <Changes title="What you changed" before={request.payload} after={payload} />}
      {hasCall && (
        <CallCard label="The call as edited" action={request.action} context={request.context} {...{ call, payload }} />
      )}
    </>
  );
}
