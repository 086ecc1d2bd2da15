import { Arguments } from "@/lib/policy/shell/arguments";
import { setOf, type Word } from "@/lib/policy/shell/types";

/** One program's arguments, as the tests for destructive commands read them. */
export class Call {
  readonly options: Arguments;
  readonly operands: string[];

  constructor(
    readonly args: Word[],
    /** The text that it reads from standard input, if the script shows it. */
    readonly input: string,
    valued = "",
  ) {
    this.options = new Arguments(args, valued);
    this.operands = this.options.operands.map(({ text }) => text);
  }

  has(options: string): boolean {
    return this.options.has(options);
  }

  /** Whether these operands stand in a row, anywhere: the value of an unknown option may come before them. */
  says(...phrases: string[]): boolean {
    const text = ` ${this.operands.map((operand) => operand.replaceAll(" ", "_")).join(" ")} `;
    return phrases.some((phrase) => text.includes(` ${phrase} `));
  }
}

export type Test = (call: Call) => boolean;

/** Tests by program, from keys that may name several programs with spaces between. */
export function byProgram(tests: Record<string, Test>): Map<string, Test> {
  return new Map(Object.entries(tests).flatMap(([names, test]) => [...setOf(names)].map((name) => [name, test])));
}

export function says(...phrases: string[]): Test {
  return (call) => call.says(...phrases);
}

export const always: Test = () => true;
