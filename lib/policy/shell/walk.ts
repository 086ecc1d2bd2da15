import {
  type AndOr,
  type For,
  forEachChild,
  type If,
  type Pipeline,
  parse,
  type SyntaxNode,
  type Word as WrittenWord,
} from "unbash";
import type { Budget } from "./budget";
import type { Project } from "./paths";
import { redirect, run, simpleCommand } from "./simple-command";
import { afterEither, always, merge, type Outcome, type State, UNKNOWN_DIRECTORY, withValue } from "./state";
import type { Input, ShellCommand, Word } from "./types";
import { expand, union } from "./words";

/** A `for` over more words than this is read once, with its variable unknown. */
const MAX_ROUNDS = 16;

/** Follows a script without running it, and collects every command that it may run. Throws on what it cannot read. */
export class Walk {
  readonly commands: ShellCommand[] = [];
  readonly functions = new Map<string, SyntaxNode>();
  /** By path, the commands whose output the script has put into a file. */
  readonly writers = new Map<string, string[]>();
  /** The file names that a substituted script prints, as patterns. */
  readonly #listed = new Map<SyntaxNode | undefined, Word[] | undefined>();

  constructor(
    readonly project: Project,
    readonly budget: Budget,
  ) {}

  script(text: string, state: State, input: Input): Outcome {
    this.budget.spendOnScript(text);
    if (text.includes("\0")) throw new Error("it holds a NUL character");
    return this.node(parse(text), state, input);
  }

  node(node: SyntaxNode, state: State, input: Input): Outcome {
    this.budget.spend("words and paths");
    return this.budget.deeper(() => this.#follow(node, state, input));
  }

  /** Expands a word, after the commands that are substituted into it. */
  words(word: WrittenWord, state: State, input: Input, expands: string[], quoted = false): Word[] {
    const from = this.substitutions(word, state, input, expands);
    // A search may find nothing, and then `$(find …)/*` is `/*`. So only a word of its own stands for its files.
    const [part, ...more] = word.parts ?? [];
    const listed = !quoted && more.length === 0 && part?.type === "CommandExpansion" && this.#listed.get(part.script);
    const words = listed
      ? listed.map((file) => ({ ...file, pattern: true }))
      : expand(word, state, this.budget, quoted);
    return words.map((each) => ({ ...each, from: union(each.from, from) }));
  }

  /** Follows the scripts inside a word or an expression. Returns their commands' names, and notes the variables. */
  substitutions(root: SyntaxNode, state: State, input: Input, expands: string[]): string[] {
    const start = this.commands.length;
    const visit = (node: SyntaxNode): void => {
      if (node.type === "Script") {
        const { listed } = this.node(node, state, input);
        return void this.#listed.set(node, node.commands.length === 1 ? listed : undefined);
      }
      if (node.type === "SimpleExpansion") expands.push(node.text.slice(1));
      if (node.type === "ParameterExpansion") expands.push(node.parameter);
      if ("script" in node) {
        if (!node.script) throw new Error("it is nested too deeply");
        // The parser reads the text again at each level.
        this.budget.spend("characters once expanded", node.text.length);
      }
      this.budget.deeper(() => forEachChild(node, visit));
    };
    visit(root);
    return this.#namesSince(start);
  }

  #namesSince(start: number): string[] {
    return [...new Set(this.commands.slice(start).map(({ name }) => name))].filter((name) => name !== "");
  }

  #follow(node: SyntaxNode, state: State, input: Input): Outcome {
    switch (node.type) {
      case "Script":
      case "CompoundList": {
        const error = node.type === "Script" ? node.errors?.[0] : undefined;
        if (error) throw new Error(`${error.message} at character ${error.pos + 1}`);
        let outcome = always(state);
        for (const statement of node.commands) outcome = this.node(statement, afterEither(outcome), input);
        return outcome;
      }
      case "Statement": {
        const outcome = this.node(node.command, state, input);
        return node.background ? always(state) : outcome;
      }
      case "Command":
        return simpleCommand(this, node, state, input);
      case "AndOr":
        return this.#chain(node, state, input);
      case "Pipeline":
        return this.#pipeline(node, state, input);
      case "Redirected": {
        const setting = redirect(this, node.redirects, state, input);
        run(this, [], state, setting);
        return this.node(node.command, state, setting.input);
      }
      case "BraceGroup":
        return this.node(node.body, state, input);
      case "Function":
      case "Subshell":
      case "Coproc":
        this.node(node.body, state, input);
        if (node.type === "Function") this.functions.set(node.name.value.toLowerCase(), node.body);
        return always(state);
      case "If":
        return this.#branches(node, state, input);
      case "Case": {
        for (const word of [node.word, ...node.items.flatMap(({ pattern }) => pattern)])
          this.substitutions(word, state, input, []);
        return always(node.items.reduce((before, { body }) => this.#maybe([body], before, input), state));
      }
      case "For":
        return this.#forEach(node, state, input);
      case "While":
        return this.#loop([node.clause, node.body], state, input);
      case "Select":
        for (const word of node.wordlist ?? []) this.substitutions(word, state, input, []);
        return this.#loop([node.body], withValue(state, node.name.value, undefined), input);
      case "ArithmeticFor":
        for (const part of [node.initialize, node.test, node.update])
          if (part) this.substitutions(part, state, input, []);
        return this.#loop([node.body], state, input);
      default:
        this.substitutions(node, state, input, []);
        return always(state);
    }
  }

  #chain({ commands, operators }: AndOr, state: State, input: Input): Outcome {
    let { ok, failed } = always(state);
    for (const [index, command] of commands.entries()) {
      const operator = operators[index - 1];
      const next = this.node(command, operator === "||" ? failed : ok, input);
      ok = operator === "||" ? merge(ok, next.ok) : next.ok;
      failed = operator === "&&" ? merge(failed, next.failed) : next.failed;
    }
    return { ok, failed };
  }

  #pipeline({ commands }: Pipeline, state: State, given: Input): Outcome {
    let input = given;
    let last = always(state);
    for (const command of commands) {
      const start = this.commands.length;
      last = this.node(command, state, input);
      input = {
        from: union(input.from, this.#namesSince(start)),
        listed: command.type === "Command" ? last.listed : undefined,
        piped: command.type === "Command" ? last.printed : undefined,
      };
    }
    // Some shells run the last command in the shell itself.
    return { ...always(merge(state, afterEither(last))), listed: input.listed };
  }

  #branches(node: If, state: State, input: Input): Outcome {
    const ends: State[] = [];
    let untaken = state;
    for (const { clause, then } of [node, ...node.elif]) {
      const { ok, failed } = this.node(clause, untaken, input);
      ends.push(afterEither(this.node(then, ok, input)));
      untaken = failed;
    }
    return always(ends.reduce(merge, node.else ? afterEither(this.node(node.else, untaken, input)) : untaken));
  }

  /** The state after nodes that may or may not run. */
  #maybe(nodes: SyntaxNode[], state: State, input: Input): State {
    return merge(
      state,
      nodes.reduce((before, node) => afterEither(this.node(node, before, input)), state),
    );
  }

  #forEach({ name, wordlist, body }: For, state: State, input: Input): Outcome {
    const expands: string[] = [];
    const words = wordlist?.flatMap((word) => this.words(word, state, input, expands)) ?? [];
    if (expands.length > 0) run(this, [], state, { input, redirects: [], expands, assigns: [], dynamic: true });
    let current = withValue(state, name.value, undefined);
    if (words.length === 0 || words.length > MAX_ROUNDS) return this.#loop([body], current, input);
    for (const word of words) {
      const round = withValue(current, name.value, word);
      const after =
        word.dynamic || word.pattern ? this.#loop([body], round, input).ok : this.#maybe([body], round, input);
      current = merge(current, after);
    }
    return always(current);
  }

  /** A body that changes the state is read again with those changes in doubt, since it may run any number of times. */
  #loop(nodes: SyntaxNode[], state: State, input: Input): Outcome {
    const start = this.commands.length;
    const after = this.#maybe(nodes, state, input);
    if (after === state) return always(state);
    const moved = after.directories.some((directory) => !state.directories.includes(directory));
    this.commands.length = start;
    return always(
      this.#maybe(nodes, moved ? merge(after, { ...after, directories: [UNKNOWN_DIRECTORY] }) : after, input),
    );
  }
}
