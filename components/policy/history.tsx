import Link from "next/link";
import type { ReactNode } from "react";
import { withQuery } from "@/components/shared/inputs";
import { Badge } from "@/components/ui/badge";
import { Section } from "@/components/ui/page";
import { PageLinks } from "@/components/ui/page-links";
import { Facts, Row, Rows } from "@/components/ui/rows";
import { Time } from "@/components/ui/time";
import type { PolicyVersion, PolicyView } from "@/lib/model/types/policy";
import type { Page } from "@/lib/model/types/request";

export function Saved({ appliedBy, appliedAt }: Pick<PolicyView, "appliedBy" | "appliedAt">): ReactNode {
  return (
    <span>
      Saved {appliedBy === "cli" ? "on the command line" : `by ${appliedBy?.replace(/^user:/, "")}`},{" "}
      {appliedAt && <Time at={appliedAt} exact />}
    </span>
  );
}

interface HistoryProps {
  versions: Page<PolicyVersion>;
  cursor: string | undefined;
  inForce: number;
}

export function History({ versions, cursor, inForce }: HistoryProps): ReactNode {
  return (
    <div id="history">
      <Section title="History" lead="Open a version to see what it changed.">
        <Rows label="Versions">
          {versions.items.map((item) => (
            <Row
              key={item.version}
              title={
                <Link href={`/policy/${item.version}`} prefetch={false} className="link">
                  Version {item.version}
                </Link>
              }
              badge={item.version === inForce && <Badge tone="ok">In force</Badge>}
              facts={
                <Facts>
                  <Saved {...item} />
                </Facts>
              }
            />
          ))}
        </Rows>
        <PageLinks
          hrefAt={(at) => `${withQuery("/policy", { cursor: at })}#history`}
          cursor={cursor}
          next={versions.next}
        />
      </Section>
    </div>
  );
}
