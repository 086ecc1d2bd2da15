"use client";

import { type ReactNode, useState } from "react";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { Confirm } from "@/components/ui/confirm";
import { SelectField } from "@/components/ui/field";
import { ProblemNotice } from "@/components/ui/notice";
import { Facts, Row, Rows } from "@/components/ui/rows";
import { ShownOnce } from "@/components/ui/shown-once";
import { Time } from "@/components/ui/time";
import { useOperation } from "@/components/ui/use-operation";
import { useOutcome } from "@/components/ui/use-outcome";
import type { TokenView, UserView } from "@/lib/model/types/identity";
import { addToken, revokeToken } from "./actions";

export function Tokens({ tokens, people, self }: { tokens: TokenView[]; people: UserView[]; self: string }): ReactNode {
  const [chosen, setChosen] = useState(self);
  const [created, setCreated] = useOutcome<{ id: string; token: string }>(({ id }) =>
    tokens.some((token) => token.id === id),
  );
  const { run, busy, problem } = useOperation();
  const owner = people.find(({ email }) => email === chosen) ?? people.find(({ email }) => email === self);

  function create({ email, role, state }: UserView): void {
    run((account) => addToken(account, { email, shown: { role, state } }), setCreated);
  }

  return (
    <>
      {created ? (
        <ShownOnce title="Token created" onDone={() => setCreated(null)}>
          <p>Copy it now: it is not shown again. Send it as a bearer token in the Authorization header.</p>
          <CodeBlock label="API token" text={created.token} />
        </ShownOnce>
      ) : (
        <div className="flex items-end gap-2">
          <SelectField
            label="Acts as"
            value={owner?.email}
            onChange={(event) => setChosen(event.target.value)}
            className="flex-1 sm:max-w-xs"
          >
            {people.map(({ email }) => (
              <option key={email}>{email}</option>
            ))}
          </SelectField>
          <Button busy={busy} onClick={() => owner && create(owner)}>
            Create token
          </Button>
        </div>
      )}
      {problem && <ProblemNotice problem={problem} />}
      {tokens.length > 0 && (
        <Rows label="API tokens">
          {tokens.map(({ id, email, prefix, createdAt, createdBy }) => (
            <Row
              key={id}
              title={email}
              facts={
                <Facts>
                  <code className="text-xs">{prefix}…</code>
                  <span>
                    Created <Time at={createdAt} /> {createdBy ? `by ${createdBy}` : "on the command line"}
                  </span>
                </Facts>
              }
            >
              <Confirm verb="Revoke" subject={`token ${prefix}`} run={(account) => revokeToken(account, id)}>
                Whatever uses it to act as {email} is refused from its next call. This cannot be undone.
              </Confirm>
            </Row>
          ))}
        </Rows>
      )}
    </>
  );
}
