import type { Metadata } from "next";
import type { ReactNode } from "react";
import { InviteForm } from "@/components/people/invite-form";
import { PersonRow } from "@/components/people/person-row";
import { RoleGuide } from "@/components/people/roles";
import { Tokens } from "@/components/people/tokens";
import { requireActor } from "@/components/server/session";
import { unwrap } from "@/components/shared/answers";
import { DeadEnd } from "@/components/shell/dead-end";
import { Page, Section } from "@/components/ui/page";
import { Rows } from "@/components/ui/rows";
import { holdpoint } from "@/lib/server/handle";

export const metadata: Metadata = { title: "People" };

export default async function PeoplePage(): Promise<ReactNode> {
  const actor = await requireActor("/people");
  if (actor.role !== "admin") {
    return <DeadEnd title="Only admins manage people">You are signed in with the role {actor.role}.</DeadEnd>;
  }
  const { operations, passwords, provider } = holdpoint();
  const ways = { passwords, provider: provider?.name, groups: Boolean(provider?.groups.length) };
  const users = unwrap(await operations.listUsers(actor));
  const hasDeputy = users.some(
    ({ email, role, state }) => email !== actor.email && role === "admin" && state === "active",
  );
  const tokens = unwrap(await operations.listTokens(actor));

  return (
    <Page
      title="People"
      lead={`${passwords ? "Invite someone and pass on the link." : "Invite someone by their address."} A new role or a revocation holds from their next click.`}
    >
      <InviteForm provider={ways.provider} />
      <Rows label="People">
        {users.map((user) => (
          <PersonRow
            key={user.email}
            {...{ user, ways }}
            isSelf={user.email === actor.email}
            isOnlyAdmin={user.email === actor.email && !hasDeputy}
          />
        ))}
      </Rows>
      <RoleGuide />
      <Section
        title="API tokens"
        lead="A token acts as its person on the API, with their role. Never give one to an agent: it could approve its own requests."
      >
        <Tokens
          tokens={tokens}
          people={users.filter((user) => user.state === "active" || user.state === "invited")}
          self={actor.email}
        />
      </Section>
    </Page>
  );
}
