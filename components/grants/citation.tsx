import Link from "next/link";
import type { ReactNode } from "react";

export function GrantLink({ id }: { id: string }): ReactNode {
  return (
    <Link href={`/grants/${id}`} prefetch={false} className="link">
      grant
    </Link>
  );
}

export function GrantCitation({ id }: { id: string }): ReactNode {
  return (
    <>
      A <GrantLink id={id} /> let it through, so nobody was asked.
    </>
  );
}
