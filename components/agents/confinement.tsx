import type { ReactNode } from "react";
import { field } from "@/components/shared/inputs";
import { CheckField, SelectField, TextAreaField } from "@/components/ui/field";
import type { AgentView } from "@/lib/model/types/identity";

export interface Confinement {
  scope: string[];
  when: string;
  dryRun: boolean;
}

export function readConfinement(form: FormData): Confinement {
  const patterns = field(form, "scope").split(/[\n,]/);
  return {
    scope: patterns.map((pattern) => pattern.trim()).filter(Boolean),
    when: field(form, "when"),
    dryRun: form.has("dryRun"),
  };
}

const AS_CODE = { rows: 2, autoCapitalize: "none", spellCheck: false, className: "[&_textarea]:font-mono" };

export function ConfinementFields({ agent }: { agent?: AgentView }): ReactNode {
  return (
    <>
      <div className="grid gap-4 sm:grid-cols-2">
        <TextAreaField
          {...AS_CODE}
          label="Actions it may ask for"
          name="scope"
          defaultValue={agent?.scope.join("\n")}
          rows={Math.max(agent?.scope.length ?? 0, 2)}
          hint={
            <>
              One a line or with commas, such as <code className="text-xs">ticket.*</code>. Empty means every action.
            </>
          }
        />
        <TextAreaField
          {...AS_CODE}
          label="Condition"
          name="when"
          defaultValue={agent?.when ?? ""}
          hint={
            <>
              Every request must meet it, such as <code className="text-xs">payload.project == 'A'</code>.
            </>
          }
        />
      </div>
      <CheckField
        label="Dry run"
        name="dryRun"
        defaultChecked={agent?.dryRun}
        hint="Allowed reads really run. Everything else is simulated, also what waits already."
      />
    </>
  );
}

export function readExpiry(form: FormData): string | undefined {
  return field(form, "expires") || undefined;
}

export function ExpiryField({ label, className }: { label: string; className?: string }): ReactNode {
  return (
    <SelectField label={label} name="expires" className={className}>
      <option value="">Never</option>
      {[7, 30, 90, 365].map((days) => (
        <option key={days} value={`${days}d`}>
          In {days} days
        </option>
      ))}
    </SelectField>
  );
}
