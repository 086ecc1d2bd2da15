import Link from "next/link";
import type { ReactNode } from "react";
import { Badge } from "@/components/ui/badge";
import type { Said } from "@/lib/model/types/policy";

const EFFECTS = {
  allow: { label: "Allow", tone: "ok" },
  hold: { label: "Hold", tone: "warn" },
  block: { label: "Block", tone: "danger" },
} as const;

const STAND_INS = new Map([
  ["default", "by default"],
  ["schema", "as an invalid payload"],
  ["scope", "by the key's scope"],
  ["cost", "for its cost"],
]);

export function EffectBadge({ effect }: Pick<Said, "effect">): ReactNode {
  return <Badge tone={EFFECTS[effect].tone}>{EFFECTS[effect].label}</Badge>;
}

/** An effect, and what decided it. */
export function Verdict({ effect, rule }: Said): ReactNode {
  return (
    <span>
      <EffectBadge effect={effect} />{" "}
      {STAND_INS.get(rule) ?? (
        <>
          by rule <code>{rule}</code>
        </>
      )}
    </span>
  );
}

export function Asked({ action, agents }: { action: string; agents: string[] }): ReactNode {
  return (
    <>
      <code className="font-semibold whitespace-pre-wrap">{action}</code>{" "}
      <span className="font-normal text-muted">by {agents.join(", ")}</span>
    </>
  );
}

/** They open beside the page, so that a review stays where it is. */
export function Examples({ ids }: { ids: string[] }): ReactNode {
  return ids.map((id, index) => (
    <Link key={id} href={`/requests/${id}`} target="_blank" prefetch={false} className="link py-0.5">
      Example {index + 1}
    </Link>
  ));
}
