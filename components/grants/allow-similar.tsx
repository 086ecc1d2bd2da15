"use client";

import Link from "next/link";
import { type ReactNode, useRef, useState } from "react";
import { Button } from "@/components/ui/button";
import { Dialog } from "@/components/ui/dialog";
import { ProblemNotice } from "@/components/ui/notice";
import { useOperation } from "@/components/ui/use-operation";
import type { GrantOffer, GrantView } from "@/lib/model/types/grant";
import { offerGrant } from "./actions";
import { GrantForm } from "./grant-form";

interface AllowSimilarProps {
  /** A request that a person has approved. */
  requestId: string;
  onDone?: (grant: GrantView) => void;
}

/** A button that opens the dialog for a grant, and that gives way to a link once the grant is made. */
export function AllowSimilar({ requestId, onDone }: AllowSimilarProps): ReactNode {
  const dialog = useRef<HTMLDialogElement>(null);
  const [offer, setOffer] = useState<GrantOffer | null>(null);
  const [made, setMade] = useState<GrantView | null>(null);
  const operation = useOperation();
  const close = (): void => dialog.current?.close();

  function open(): void {
    setOffer(null);
    dialog.current?.showModal();
    operation.run(() => offerGrant(requestId), setOffer);
  }

  function done(grant: GrantView): void {
    close();
    setMade(grant);
    onDone?.(grant);
  }

  if (made?.request === requestId) {
    return (
      <span role="status">
        Grant made, for new requests. Any that already wait still need a decision.{" "}
        <Link href={`/grants/${made.id}`} prefetch={false} ref={focus} className="link">
          See the grant
        </Link>
      </span>
    );
  }
  return (
    <>
      <Button size="sm" onClick={open}>
        Allow similar…
      </Button>
      <Dialog ref={dialog} question="Allow similar requests?" wide>
        {offer ? (
          <GrantForm offer={offer} onCancel={close} onDone={done} />
        ) : (
          <div className="mt-3 flex flex-col gap-4">
            {operation.problem ? <ProblemNotice problem={operation.problem} /> : <p className="text-muted">Loading…</p>}
            <Button className="self-end" onClick={close}>
              Close
            </Button>
          </div>
        )}
      </Dialog>
    </>
  );
}

/** The button that had the focus is gone. */
function focus(link: HTMLAnchorElement | null): void {
  link?.focus();
}
