import { pathName } from "@/components/call/json";
import type { Field } from "@/lib/model/types/decision";

const EMPTY = ["null", "[]", "{}"];

export const keyOf = ({ part, path }: Field): string => `${part}${path}`;

/** `amount`, `customer.name`, `call › url`. */
export function nameOf({ part, path }: Field): string {
  if (part === "reason") return "agent’s own claim";
  const steps = path.split("/").slice(1);
  const name = pathName(steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~")));
  if (name === "") return `whole ${part}`;
  return part === "payload" ? name : `${part} › ${name}`;
}

/** Leaves out what the call only repeats from another of these fields, and its fields that send nothing. */
export function withoutEchoes(fields: Field[]): Field[] {
  const values = new Map(fields.map((field) => [keyOf(field), field.value]));
  return fields.filter(({ part, path, value }) => {
    if (part !== "call") return true;
    const twin = values.get(path === "/recipients" ? "call/to" : `payload${path}`);
    return !EMPTY.includes(value) && value !== twin && value !== `[${twin}]`;
  });
}
