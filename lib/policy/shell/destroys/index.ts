import { baseName } from "@/lib/policy/shell/arguments";
import type { Project } from "@/lib/policy/shell/paths";
import { type Input, type ShellCommand, setOf, type TouchedFile, type Word } from "@/lib/policy/shell/types";
import { Call } from "./call";
import { DATA, removesData, takesAName } from "./data";
import { INFRASTRUCTURE } from "./infrastructure";
import { removesWork, WORK } from "./work";

type Loss = ShellCommand["destroys"];

const TESTS = [
  ["work", WORK],
  ["data", DATA],
  ["infrastructure", INFRASTRUCTURE],
] as const;

/** One of their first operands may name the real tool: `python manage.py`, `pnpm --filter api prisma`. */
const LAUNCHERS = setOf(
  "python php node tsx ruby npm pnpm yarn bun sail ddev lando symfony cargo spring heroku railway",
);
const LAUNCHER_OPERANDS = 4;
const ENDING = /\.(py|[cm]?js|sh)$|(?<=^python|^php)[\d.]+$|(?<=^mkfs)\..*/;

function lossBy(program: string, args: Word[], input: string): Loss {
  const tests = TESTS.filter(([, byName]) => byName.has(program));
  return tests.find(([, byName]) => byName.get(program)?.(new Call(args, input)))?.[0] ?? "";
}

/** What a program is known to destroy for good when it gets these arguments. */
export function destroyedByProgram(name: string, args: Word[], { text, piped }: Input): Loss {
  const [program, input] = [name.replace(ENDING, ""), (text ?? piped)?.text ?? ""];
  let loss = lossBy(program, args, input);
  const tools = LAUNCHERS.has(program) ? args.filter((word) => !word.text.startsWith("-")) : [];
  for (const tool of tools.slice(0, LAUNCHER_OPERANDS)) {
    if (takesAName(tool.text)) break;
    loss ||= lossBy(baseName(tool.text).replace(ENDING, ""), args.slice(args.indexOf(tool) + 1), input);
  }
  return loss;
}

export function destroyedByRemoving(files: TouchedFile[], project: Project): Loss {
  if (files.some((file) => removesWork(file, project))) return "work";
  return files.some(removesData) ? "data" : "";
}
