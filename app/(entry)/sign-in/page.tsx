import type { Metadata } from "next";
import { redirect } from "next/navigation";
import type { ReactNode } from "react";
import { ProviderSignIn } from "@/components/entry/provider-sign-in";
import { SignInForm } from "@/components/entry/sign-in-form";
import { currentActor } from "@/components/server/session";
import { localPath, type PageInput, param } from "@/components/shared/inputs";
import { EntryCard } from "@/components/shell/entry-card";
import { Command } from "@/components/ui/command";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "Sign in" };

export default async function SignInPage({ searchParams }: PageInput): Promise<ReactNode> {
  const query = await searchParams;
  const next = localPath(param(query, "next"));
  if (await currentActor()) redirect(next);
  const { demo, passwords, provider } = holdpoint();
  const given = demo && param(query, "demo") === demo.password ? demo : undefined;

  return (
    <EntryCard
      title="Sign in"
      footer={
        provider ? (
          <p>No access yet? Ask an admin.</p>
        ) : (
          <>
            <p>No account or password? Ask an admin for a link.</p>
            <p>
              Nobody set up yet? The server prints a link for the first admin when it starts. On its host, this prints
              one too:
            </p>
            <Command text="holdpoint user add EMAIL --role admin" />
          </>
        )
      }
    >
      {provider && <ProviderSignIn name={provider.name} next={next} refused={param(query, "refused")} />}
      {provider && passwords && (
        <p className="flex items-center gap-3 text-[0.8125rem] text-muted before:flex-1 before:border-t after:flex-1 after:border-t">
          or with a password
        </p>
      )}
      {passwords && <SignInForm next={next} given={given} isSecond={provider !== undefined} />}
    </EntryCard>
  );
}
