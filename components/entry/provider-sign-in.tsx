import type { ReactNode } from "react";
import { withQuery } from "@/components/shared/inputs";
import { buttonClass } from "@/components/ui/button";
import { Notice } from "@/components/ui/notice";
import { DENIALS, FAILURES } from "./refusals";

/** `refused` comes from the address, so it only chooses among our own sentences. */
export function ProviderSignIn({ name, next, refused }: { name: string; next: string; refused?: string }): ReactNode {
  const why = new Map(Object.entries({ ...DENIALS, ...FAILURES })).get(refused ?? "");
  // Links, because the pages' `form-action` would stop a form's redirect to the provider.
  const start = (account?: string): string => withQuery("/sign-in/provider", { next, account });
  return (
    <div className="flex flex-col gap-4">
      {why && (
        <Notice tone="danger" role="alert" title="You were not signed in">
          <p>{why}</p>
          {Object.hasOwn(DENIALS, refused ?? "") && (
            <a href={start("other")} className="mt-1 inline-block underline">
              Use another account
            </a>
          )}
        </Notice>
      )}
      <a href={start()} className={buttonClass({ variant: "primary", size: "lg", className: "py-2 text-center" })}>
        Continue with {name}
      </a>
    </div>
  );
}
