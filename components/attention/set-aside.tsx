import type { ReactNode } from "react";
import { Command } from "@/components/ui/command";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";

const SHOWN = 10;

/** What the background tasks could not do. */
export function SetAside({ works }: { works: string[] }): ReactNode {
  if (works.length === 0) return null;
  return (
    <Notice tone="danger" title={`Holdpoint has set aside ${plural(works.length, "record")} that it cannot process`}>
      <ul className="my-1">
        {works.slice(0, SHOWN).map((work) => (
          <li key={work}>It could not {work}.</li>
        ))}
      </ul>
      <p>
        Everything else goes on. An admin should run <Command text="holdpoint doctor" /> and read the server’s log.
      </p>
    </Notice>
  );
}
