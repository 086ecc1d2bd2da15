import { type CelValue, isCelMap, type parse } from "@bufbuild/cel";

type Expr = ReturnType<typeof parse>["expr"] | undefined;

/** A comparison of one field with a fixed text. */
export interface Clue {
  /** A variable and the members to follow, such as `payload`, `to`. */
  path: string[];
  kind: "equals" | "startsWith" | "endsWith";
  text: string;
}

const ROOTS = ["payload", "context", "call", "run"];

function pathOf(expr: Expr): string[] | null {
  const kind = expr?.exprKind;
  if (kind?.case === "identExpr") return ROOTS.includes(kind.value.name) ? [kind.value.name] : null;
  if (kind?.case !== "selectExpr" || kind.value.testOnly) return null;
  return pathOf(kind.value.operand)?.concat(kind.value.field) ?? null;
}

function comparing(field: Expr, kind: Clue["kind"], others: Expr[]): Clue[] | null {
  const path = pathOf(field);
  if (!path) return null;
  const clues = others.flatMap((other) => {
    const constant = other?.exprKind.case === "constExpr" ? other.exprKind.value.constantKind : undefined;
    return constant?.case === "stringValue" ? { path, kind, text: constant.value } : [];
  });
  return clues.length === others.length && clues.length > 0 ? clues : null;
}

/**
 * Comparisons of which one must hold: where each of their fields is a string and none holds, the condition is false,
 * and not an error. Null if there are none such.
 */
export function cluesOf(expr: Expr): Clue[] | null {
  if (expr?.exprKind.case !== "callExpr") return null;
  const { function: name, target, args } = expr.exprKind.value;
  const [left, right] = args;
  switch (name) {
    case "_==_":
      return comparing(left, "equals", [right]) ?? comparing(right, "equals", [left]);
    case "@in":
      return right?.exprKind.case === "listExpr" ? comparing(left, "equals", right.exprKind.value.elements) : null;
    case "startsWith":
    case "endsWith":
      return comparing(target, name, args);
    case "_&&_":
      // In CEL a false side wins over an error, on whichever side that is.
      return args.map(cluesOf).find((clues) => clues !== null) ?? null;
    case "_||_": {
      const sides = args.map(cluesOf);
      return sides.every((clues) => clues !== null) ? sides.flat() : null;
    }
    default:
      return null;
  }
}

/** The string at a clue's path, if that is what it holds. */
export function stringAt(variables: object, [root, ...members]: string[]): string | undefined {
  let value: CelValue | undefined = (variables as Record<string, CelValue>)[root as string];
  for (const member of members) value = isCelMap(value) ? value.get(member) : undefined;
  return typeof value === "string" ? value : undefined;
}
