"use client";

import { type FormEvent, type ReactNode, useState } from "react";
import { field } from "@/components/shared/inputs";
import { Button } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { SelectField } from "@/components/ui/field";
import { ProblemNotice } from "@/components/ui/notice";
import { Facts, Row, Rows } from "@/components/ui/rows";
import { ShownOnce } from "@/components/ui/shown-once";
import { Time } from "@/components/ui/time";
import { useOperation } from "@/components/ui/use-operation";
import type { KeyView } from "@/lib/model/types/guard";
import { rotateKey } from "./actions";
import { ExpiryField, readExpiry } from "./confinement";

export function Keys({ keys }: { keys: KeyView[] }): ReactNode {
  if (keys.length === 0) return <p className="card px-4 py-3 text-muted">No key works any more.</p>;
  return (
    <Rows label="Keys">
      {keys.map(({ prefix, createdAt, expiresAt }) => (
        <Row
          key={`${prefix} ${createdAt}`}
          title={<code>{prefix}…</code>}
          facts={
            <Facts>
              <span>
                Made <Time at={createdAt} />
              </span>
              <span>
                {expiresAt ? "Expires " : "Never expires"}
                {expiresAt && <Time at={expiresAt} />}
              </span>
            </Facts>
          }
        />
      ))}
    </Rows>
  );
}

export function Rotation({ name, prefix }: { name: string; prefix: string }): ReactNode {
  const { run, busy, problem } = useOperation();
  const [made, setMade] = useState<{ key: string; olderKeysEndAt: string } | null>(null);

  function submit(event: FormEvent<HTMLFormElement>): void {
    event.preventDefault();
    const form = new FormData(event.currentTarget);
    run(
      (account) =>
        rotateKey(account, { name, shown: { prefix }, overlap: field(form, "overlap"), expires: readExpiry(form) }),
      setMade,
    );
  }

  if (made) {
    return (
      <ShownOnce title="New key" onDone={() => setMade(null)}>
        <p>
          Copy it now: Holdpoint keeps only its hash and cannot show it again. No older key works after{" "}
          <Time at={made.olderKeysEndAt} exact />.
        </p>
        <CodeBlock label="Agent key" text={made.key} />
      </ShownOnce>
    );
  }
  return (
    <form onSubmit={submit} className="flex flex-wrap items-end gap-x-2 gap-y-3">
      <SelectField label="Older keys stop" name="overlap" defaultValue="24h" className="basis-36 max-sm:grow">
        <option value="0">At once</option>
        <option value="1h">In 1 hour</option>
        <option value="24h">In 24 hours</option>
        <option value="7d">In 7 days</option>
      </SelectField>
      <ExpiryField label="New key expires" className="basis-36 max-sm:grow" />
      <Button type="submit" busy={busy}>
        Rotate key
      </Button>
      {problem && <ProblemNotice problem={problem} className="w-full" />}
    </form>
  );
}
