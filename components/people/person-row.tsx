"use client";

import { type ReactNode, useState } from "react";
import { Badge } from "@/components/ui/badge";
import { Button } from "@/components/ui/button";
import { Confirm } from "@/components/ui/confirm";
import { SelectField } from "@/components/ui/field";
import { ProblemNotice } from "@/components/ui/notice";
import { Facts, Row } from "@/components/ui/rows";
import { Time } from "@/components/ui/time";
import { useOperation } from "@/components/ui/use-operation";
import type { UserView } from "@/lib/model/types/identity";
import { changeRole, resetPassword, revokeUser } from "./actions";
import { PasswordLink } from "./password-link";
import { RoleOptions } from "./roles";

interface PersonRowProps {
  user: UserView;
  isSelf: boolean;
  /** No other admin can sign in. */
  isOnlyAdmin: boolean;
  /** How people sign in here. `provider` is its name. */
  ways: { passwords: boolean; provider?: string; groups: boolean };
}

function Invited({ user, ways }: Pick<PersonRowProps, "user" | "ways">): ReactNode {
  if (ways.provider) return <Badge tone="warn">Not signed in yet</Badge>;
  return user.linkExpiresAt ? <Badge tone="warn">No password yet</Badge> : <Badge tone="danger">Link expired</Badge>;
}

export function PersonRow({ user, isSelf, isOnlyAdmin, ways }: PersonRowProps): ReactNode {
  const { email, state, sso } = user;
  const followsGroups = ways.groups && sso === "groups";
  const [chosen, setChosen] = useState<string | null>(null);
  const [link, setLink] = useState<string | null>(null);
  const { run, busy, problem } = useOperation();
  const shown = { role: user.role, state };
  const role = chosen ?? user.role;
  const madeForOthers =
    user.role === "admin" && " The tokens and links that this account made for others stop working too.";
  const facts = (
    <Facts>
      <span>
        Added <Time at={user.createdAt} />
      </span>
      {state === "invited" && !ways.provider && (
        <span>
          {user.linkExpiresAt ? "Their link expires " : "Reset their password to get a new link"}
          {user.linkExpiresAt && <Time at={user.linkExpiresAt} />}
        </span>
      )}
      {ways.provider && sso && <span>{followsGroups ? "Role follows their groups" : "Single sign-on"}</span>}
    </Facts>
  );
  if (state === "revoked") return <Row title={email} badge={<Badge>Revoked</Badge>} facts={facts} />;
  if (state === "left") {
    return (
      <Row title={email} badge={<Badge>Left their groups</Badge>} facts={facts}>
        <Confirm
          verb="Revoke"
          subject={email}
          shown={shown}
          run={(account, asked) => revokeUser(account, { email, shown: asked })}
        >
          They have no access now. Once revoked, they stay out even if they join a group again.
        </Confirm>
      </Row>
    );
  }

  return (
    <Row
      title={email}
      badge={isSelf ? <Badge tone="accent">You</Badge> : state === "invited" && <Invited {...{ user, ways }} />}
      facts={facts}
      below={
        link ? (
          <PasswordLink email={email} link={link} provider={ways.provider} onDone={() => setLink(null)} />
        ) : (
          problem && <ProblemNotice problem={problem} />
        )
      }
    >
      {/* Arrow keys change a select at once, so choosing a role does not yet grant it. */}
      <SelectField
        label={`Role of ${email}`}
        hideLabel
        compact
        disabled={followsGroups}
        className="has-disabled:opacity-60"
        value={role}
        onChange={(event) => setChosen(event.target.value)}
      >
        <RoleOptions />
      </SelectField>
      {role !== user.role && (
        <Button
          variant="primary"
          size="sm"
          busy={busy}
          onClick={() =>
            run(
              (account) => changeRole(account, { email, role, shown }),
              () => setChosen(null),
            )
          }
        >
          Save role
        </Button>
      )}
      <Confirm
        verb={ways.passwords ? "Reset password" : "Reset sign-in"}
        subject={`for ${email}`}
        variant="primary"
        shown={shown}
        run={(account, asked) => resetPassword(account, { email, shown: asked })}
        onDone={(reset) => setLink(reset.link ?? null)}
      >
        {isOnlyAdmin && ways.passwords ? (
          "Your API tokens stop working, and you get a one-time link that sets a new password. You are the only admin, so your current password works until you use the link."
        ) : (
          <>
            {ways.passwords ? "The current password, API tokens and any earlier link" : "API tokens"} stop working, and{" "}
            {isSelf ? "you are" : "they are"} signed out.
            {ways.passwords && " You get a one-time link that sets a new password."}
            {ways.provider && " The next single sign-on with this address gets the account."}
          </>
        )}
        {madeForOthers}
      </Confirm>
      <Confirm
        verb="Revoke"
        subject={email}
        shown={shown}
        run={(account, asked) => revokeUser(account, { email, shown: asked })}
      >
        {isSelf ? "You are" : "They are"} signed out at once, and the account’s API tokens stop working. Past decisions
        stay in the audit log.{madeForOthers}
      </Confirm>
    </Row>
  );
}
