import type { Metadata } from "next";
import type { ReactNode } from "react";
import { PasswordForm } from "@/components/account/password-form";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { Page, Section } from "@/components/ui/page";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Your account" };

export default async function AccountPage(): Promise<ReactNode> {
  const actor = await requireActor("/account");
  const { operations, provider } = holdpoint();
  const { hasPassword } = unwrap(await operations.getAccount(actor));

  return (
    <Page title="Your account" lead={`You are signed in as ${actor.email}, with the role ${actor.role}.`}>
      {hasPassword ? (
        <Section title="Password" lead="Changing it signs you out everywhere else. Your API tokens go on working.">
          <PasswordForm email={actor.email} />
        </Section>
      ) : (
        <p>You sign in with {provider?.name ?? "single sign-on"}, so you have no password here.</p>
      )}
    </Page>
  );
}
