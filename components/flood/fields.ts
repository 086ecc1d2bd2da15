import { type Json, memberOf, parseJson, pathName, sourceOf } from "@/components/call/json";
import type { Field } from "@/lib/model/types/decision";

const EMPTY = ["null", "[]", "{}"];
const HOLD_JSON = ["/body", "/arguments"];

export const keyOf = ({ part, path }: Field): string => `${part}${path}`;

/** `amount`, `customer.name`, `call › url`. */
export function nameOf({ part, path }: Field): string {
  if (part === "reason") return "agent’s own claim";
  const steps = path.split("/").slice(1);
  const name = pathName(steps.map((step) => step.replaceAll("~1", "/").replaceAll("~0", "~")));
  if (name === "") return `whole ${part}`;
  return part === "payload" ? name : `${part} › ${name}`;
}

/** Whether a JSON value is made only of values that the payload has in the same places. */
function isInPayload({ text, node }: Json, key: string, values: Map<string, string>): boolean {
  if (values.get(key) === sourceOf(text, node)) return true;
  if (node.type !== "object" || !node.children?.length) return false;
  return node.children.every((child, index) => {
    const member = memberOf(child, index);
    const step = String(member?.name).replaceAll("~", "~0").replaceAll("/", "~1");
    return member !== null && isInPayload({ text, node: member.value }, `${key}/${step}`, values);
  });
}

/** Leaves out what the call only repeats from these fields or the `shared` ones, and its fields that send nothing. */
export function withoutEchoes(fields: Field[], shared: Field[] = []): Field[] {
  const byKey = (list: Field[]): Map<string, string> => new Map(list.map((field) => [keyOf(field), field.value]));
  const values = byKey(fields);
  return fields.filter(({ part, path, value }) => {
    if (part !== "call") return true;
    const body = HOLD_JSON.includes(path) && value.startsWith('"{') && parseJson(JSON.parse(value));
    if (body && isInPayload(body, "payload", byKey([...shared, ...fields]))) return false;
    const twin = values.get(path === "/recipients" ? "call/to" : `payload${path}`);
    return !EMPTY.includes(value) && value !== twin && value !== `[${twin}]`;
  });
}
