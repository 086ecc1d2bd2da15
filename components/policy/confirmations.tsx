import type { ReactNode } from "react";
import { field } from "@/components/shared/inputs";
import { CheckField, TextField } from "@/components/ui/field";
import { Notice } from "@/components/ui/notice";
import { plural } from "@/components/ui/plural";
import type { Confirmations, PolicyPreview } from "@/lib/model/types/policy";

const SECRET_FIELD = "secret.";

export function readConfirmations(form: FormData): Confirmations {
  const names = [...form.keys()].filter((name) => name.startsWith(SECRET_FIELD));
  const secrets = names.map((name) => [name.slice(SECRET_FIELD.length), field(form, name)]);
  return { erase: form.has("erase"), secrets: Object.fromEntries(secrets) };
}

/** The fields that a save needs filled in: the value of each secret that goes somewhere new, and a yes to an erasure. */
export function ConfirmationFields({ preview }: { preview: PolicyPreview }): ReactNode {
  const { unboundSecrets, retentionCut } = preview;
  const erased = retentionCut?.withinHour.contents ?? 0;
  return (
    <>
      {[...new Set(unboundSecrets.map(({ name }) => name))].map((name) => {
        const uses = unboundSecrets.filter((use) => use.name === name);
        const origins = [...new Set(uses.map(({ origin }) => origin))].join(", ");
        return uses[0]?.isSet ? (
          <TextField
            key={name}
            label={`Value of the secret ${name}`}
            hint={`This policy sends it somewhere new, at ${origins}. The value is only compared with the server's, and is not stored.`}
            name={SECRET_FIELD + name}
            type="password"
            autoComplete="new-password"
            required
            className="max-w-xl wrap-anywhere"
          />
        ) : (
          <Notice key={name} tone="danger" title={`The server does not have the secret ${name}`}>
            Restart it with <code>HOLDPOINT_SECRET_{name}</code> and type the value here, or apply this policy on the
            command line.
          </Notice>
        );
      })}
      {erased > 0 && (
        <CheckField
          name="erase"
          label={`Erase ${plural(erased, "content")} for good`}
          hint="A rollback does not bring them back."
          required
        />
      )}
    </>
  );
}
