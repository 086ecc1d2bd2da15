import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { buttonClass } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { plural } from "@/components/ui/plural";
import { ShownOnce } from "@/components/ui/shown-once";
import type { SignedLog } from "@/lib/model/types/checkpoint";

const COMMAND = "holdpoint audit verify log.jsonl --key key.pem --checkpoint checkpoint.txt";

function Save({ file, text }: { file: string; text: string }): ReactNode {
  return (
    <a href={`data:text/plain,${encodeURIComponent(text)}`} download={file} className={buttonClass({ size: "sm" })}>
      <Download aria-hidden />
      Save {file}
    </a>
  );
}

export function CheckpointPanel({ signed, onDone }: { signed: SignedLog; onDone: () => void }): ReactNode {
  return (
    <ShownOnce title={`Signed: ${plural(signed.seq, "entry", "entries")}`} onDone={onDone}>
      <p>
        Keep both where nobody who runs Holdpoint can change them. With any later export, they show whether one of these
        entries was changed, moved or removed.
      </p>
      <CodeBlock label="Checkpoint" text={signed.checkpoint} />
      <CodeBlock label={`Public key ${signed.keyId}`} text={signed.publicKey.trimEnd()} />
      <div className="flex flex-wrap gap-2">
        <Save file="checkpoint.txt" text={`${signed.checkpoint}\n`} />
        <Save file="key.pem" text={signed.publicKey} />
      </div>
      <CodeBlock label="Check an export" text={COMMAND} />
    </ShownOnce>
  );
}
