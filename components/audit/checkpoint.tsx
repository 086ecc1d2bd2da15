import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { buttonClass } from "@/components/ui/button";
import { CodeBlock } from "@/components/ui/code-block";
import { CommandBlock } from "@/components/ui/command";
import { plural } from "@/components/ui/plural";
import { ShownOnce } from "@/components/ui/shown-once";
import type { SignedLog } from "@/lib/model/types/checkpoint";
import { exportFileName } from "./file-name";

function Save({ file, text }: { file: string; text: string }): ReactNode {
  return (
    <a href={`data:text/plain,${encodeURIComponent(text)}`} download={file} className={buttonClass({ size: "sm" })}>
      <Download aria-hidden />
      Save {file}
    </a>
  );
}

export function CheckpointPanel({ signed, onDone }: { signed: SignedLog; onDone: () => void }): ReactNode {
  const log = exportFileName({ format: "jsonl" });
  return (
    <ShownOnce title={`Signed: ${plural(signed.seq, "entry", "entries")}`} onDone={onDone}>
      <p>
        Keep both where nobody who runs Holdpoint can change them. With any later export of the whole log, they show
        whether one of these entries was changed, moved or removed. A download that follows a filter has gaps, and
        cannot be checked.
      </p>
      <CodeBlock label="Checkpoint" text={signed.checkpoint} />
      <CodeBlock label={`Public key ${signed.keyId}`} text={signed.publicKey.trimEnd()} />
      <div className="flex flex-wrap gap-2">
        <Save file="checkpoint.txt" text={`${signed.checkpoint}\n`} />
        <Save file="key.pem" text={signed.publicKey} />
        <a href="/audit/export?format=jsonl" className={buttonClass({ size: "sm" })}>
          <Download aria-hidden />
          Save the whole log
        </a>
      </div>
      <CommandBlock
        label="Check the whole log"
        text={`holdpoint audit verify ${log} --key key.pem --checkpoint checkpoint.txt`}
      />
    </ShownOnce>
  );
}
