import type { ReactNode } from "react";
import { CodeBlock } from "@/components/ui/code-block";
import { ShownOnce } from "@/components/ui/shown-once";

interface PasswordLinkProps {
  email: string;
  link: string;
  provider?: string;
  onDone: () => void;
}

export function PasswordLink({ email, link, provider, onDone }: PasswordLinkProps): ReactNode {
  return (
    <ShownOnce title={`Link for ${email}`} onDone={onDone}>
      <p>Pass it on privately: whoever opens it sets the password. It works once and is not shown again.</p>
      <CodeBlock label="One-time link" text={link} />
      {provider && <p>To sign in with {provider}, they need no link.</p>}
    </ShownOnce>
  );
}
