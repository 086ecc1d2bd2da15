import type { Command, Redirection } from "unbash";
import { Arguments, baseName } from "./arguments";
import { destroyedByProgram, destroyedByRemoving } from "./destroys";
import { isDryRun } from "./dry-run";
import { type Behaviour, behaviourOf } from "./programs";
import { afterEither, always, type Outcome, type State, UNKNOWN_DIRECTORY, withoutValues, withValue } from "./state";
import { type Input, literal, type ShellCommand, setOf, type TouchedFile, type Use, type Word } from "./types";
import type { Walk } from "./walk";
import { expandParts, joinWords, union } from "./words";

const DECLARES = setOf("export local declare typeset readonly");
/** These set variables to values that the text does not show. */
const SETS = setOf("read readarray mapfile getopts let unset source .");
const SYSTEM_PROGRAM = /^((\/usr)?\/bin\/)?[^/]*$/;
/** Windows adds `.exe` to a program's name, and a package runner takes a version after it. */
const ENDING = /\.exe$|(?<=.)@.*/s;

/** What stands around a command's words. */
interface Setting {
  input: Input;
  redirects: TouchedFile[];
  expands: string[];
  assigns: string[];
  dynamic: boolean;
}

function touch(walk: Walk, { directories }: State, uses: Use[]): TouchedFile[] {
  return uses.flatMap((use) =>
    directories.slice(0, use[0].text.startsWith("/") ? 1 : undefined).flatMap((directory) => {
      walk.budget.spendOn(directory.text + use[0].text);
      return walk.project.touch(directory, use);
    }),
  );
}

function enter(walk: Walk, state: State, targets: Word[] = []): State {
  let { directories } = state;
  for (const target of targets) {
    const entered = directories.map((directory) => walk.project.resolve(directory, target));
    for (const { text } of entered) walk.budget.spendOn(text);
    directories = [...new Map(entered.map((directory) => [directory.text, directory])).values()];
  }
  return targets.length === 0 ? state : { ...state, directories };
}

/** The setting that redirections give to a command, or to a whole group. */
export function redirect(walk: Walk, redirections: readonly Redirection[], state: State, given: Input): Setting {
  const expands: string[] = [];
  const uses: Use[] = [];
  let input = given;
  for (const node of redirections) {
    const isStandard =
      node.descriptor === undefined || (node.descriptor.type === "FileDescriptor" && node.descriptor.value === 0);
    let arrives: Input | undefined;
    if (node.type === "HereDoc") {
      const from = walk.substitutions(node.body, state, given, expands);
      const { parts, text } = node.body;
      const body = parts ? joinWords(expandParts(parts, state, walk.budget, true)) : literal(text);
      // The shell takes these backslashes out of a document whose delimiter has no quotes.
      if (!parts && !node.delimiter?.quoted) body.text = text.replace(/\\([$`\\])|\\\n/g, "$1");
      arrives = { from, text: { ...body, from: union(body.from, from) } };
    } else if (node.target) {
      for (const target of walk.words(node.target, state, given, expands)) {
        if (node.type === "HereString") arrives = { from: target.from ?? [], text: target };
        else if (node.operator === "<") arrives = { from: target.from ?? [], file: target };
        const isFile =
          !/^[<>]\(/.test(target.text) && !(node.operator.endsWith("&") && /^(\d+-?|-)$/.test(target.text));
        if (node.type === "Redirect" && isFile) uses.push([target, node.operator === "<" ? "read" : "write"]);
      }
    }
    if (arrives && isStandard) input = arrives;
  }
  const dynamic = uses.some(([file]) => file.dynamic) || Boolean(input.text?.dynamic);
  return { input, redirects: touch(walk, state, uses), expands, assigns: [], dynamic };
}

export function simpleCommand(walk: Walk, node: Command, state: State, input: Input): Outcome {
  const setting = redirect(walk, node.redirects, state, input);
  const words: Word[] = node.name ? walk.words(node.name, state, input, setting.expands) : [];
  const declares = DECLARES.has(words[0]?.text ?? "");
  let assigned = state;
  for (const item of [...node.prefix, ...node.args]) {
    if (item.type === "Word") {
      words.push(...walk.words(item, state, input, setting.expands));
    } else if (item.type === "Assignment") {
      const isPlain = item.value.type === "Word" && !item.index;
      if (!isPlain) walk.substitutions(item, assigned, input, setting.expands);
      const values = isPlain ? walk.words(item.value, assigned, input, setting.expands, true) : [];
      const value = values.length === 1 && !item.append ? values[0] : undefined;
      assigned = withValue(assigned, item.name, value);
      setting.assigns.push(item.name);
      setting.dynamic ||= value?.dynamic ?? true;
      if (item.pos > (node.name?.pos ?? item.pos))
        words.push({ ...(value ?? { dynamic: true }), text: `${item.name}=${value?.text ?? ""}` });
    }
  }
  const outcome = run(walk, words, state, setting);
  if (words.length === 0) return always(assigned);
  // An option such as -n or an assignment in quotes sets variables in ways that are not followed.
  return declares
    ? always(node.args.every(({ type }) => type === "Assignment") ? assigned : withoutValues(state))
    : outcome;
}

/** Records a command, which has no name if it only assigns or redirects, and then whatever it runs in turn. */
export function run(walk: Walk, words: Word[], state: State, setting: Setting): Outcome {
  const [program, ...args] = words;
  const name = baseName(program?.text ?? "")
    .toLowerCase()
    .replace(ENDING, "");
  const line = [name, ...args.map(({ text }) => text)].join(" ");
  walk.budget.spend("commands");
  walk.budget.spendOn(line);
  walk.budget.spend("characters once expanded", (setting.input.text ?? setting.input.piped)?.text.length ?? 0);
  const behaviour: Behaviour = program ? behaviourOf(name, args, setting.input) : { readOnly: true };
  const inside = enter(walk, state, behaviour.chdir);
  const own = program && !SYSTEM_PROGRAM.test(program.text) ? [program] : [];
  const executable = touch(
    walk,
    state,
    own.map((file) => [file, "named"]),
  );
  const code = [...executable, ...touch(walk, inside, behaviour.codeFile ? [[behaviour.codeFile, "named"]] : [])];
  const files = [...executable, ...touch(walk, inside, behaviour.uses ?? []), ...setting.redirects];
  const script = joinWords(behaviour.scripts ?? []);
  const assigns = [
    ...setting.assigns,
    ...(behaviour.assigns ?? []),
    ...(name === "unset" ? args.map(({ text }) => text) : []),
  ];
  const opaque = Boolean(program?.dynamic || program?.pattern || behaviour.opaque || script.dynamic);
  const onlyReads = behaviour.readOnly && own.length === 0 && assigns.length === 0 && !opaque;
  const sources = [program?.from, behaviour.codeFrom, script.from, ...code.map(({ path }) => walk.writers.get(path))];
  const subcommand = behaviour.subcommand ?? "";
  const dryRun = isDryRun(name, subcommand, args);
  const command: ShellCommand = {
    name,
    args: args.map(({ text }) => text),
    subcommand,
    line,
    dynamic: setting.dynamic || words.some(({ dynamic }) => dynamic),
    opaque,
    // Bash opens a connection for a redirection from /dev/tcp.
    readOnly:
      Boolean(onlyReads) && files.every(({ access, path }) => access === "read" && !/^\/dev\/(tcp|udp)\//.test(path)),
    dryRun,
    destroys: (dryRun ? "" : destroyedByProgram(name, args, setting.input)) || destroyedByRemoving(files, walk.project),
    files,
    redirects: setting.redirects,
    pipedFrom: setting.input.from,
    codeFrom: [...new Set(sources.flatMap((names) => names ?? []))],
    expands: [...new Set(setting.expands)],
    assigns,
  };
  walk.commands.push(command);
  for (const { path, access } of files)
    if (access === "write") walk.writers.set(path, union(walk.writers.get(path), [name, ...setting.input.from]));

  const inner = walk.budget.deeper(() => runInner(walk, behaviour, inside, setting));
  if (behaviour.sameShell && inner) return inner;
  return {
    ...afterBuiltin(walk, name, args, state, setting.input),
    listed: behaviour.listed,
    printed: printedBy(name, args, setting.input),
  };
}

function printedBy(name: string, args: Word[], input: Input): Word | undefined {
  if (name === "cat") return input.text ?? input.piped;
  if (name !== "echo" && name !== "printf") return undefined;
  const words = joinWords(new Arguments(args, "", true).operands);
  return { ...words, text: words.text.replaceAll("\\n", "\n") };
}

function runInner(
  walk: Walk,
  { commands = [], scripts = [], sameShell }: Behaviour,
  state: State,
  setting: Setting,
): Outcome | undefined {
  let outcome: Outcome | undefined;
  for (const { words, chdir } of commands) {
    if (words.length > 0) outcome = run(walk, words, enter(walk, state, chdir), { ...setting, assigns: [] });
  }
  for (const script of scripts) {
    const input = setting.input.text === script ? { from: [] } : setting.input;
    outcome = walk.script(script.text, sameShell ? state : withoutValues(state), input);
  }
  return outcome;
}

/** How a command changes the shell that runs it. */
function afterBuiltin(walk: Walk, name: string, args: Word[], state: State, input: Input): Outcome {
  const body = walk.functions.get(name);
  if (body) return always(withoutValues(afterEither(walk.node(body, state, input))));
  if (SETS.has(name) || (name === "printf" && args[0]?.text === "-v")) return always(withoutValues(state));
  if (name !== "cd" && name !== "pushd" && name !== "popd") return always(state);
  const [target = name === "cd" ? literal("~") : UNKNOWN_DIRECTORY] = new Arguments(args).operands;
  // A search that finds nothing leaves a bare `cd`, which goes home.
  const isUnknown = /^(-|\+\d+)$/.test(target.text) || (target.pattern && target.from?.length);
  return { ok: enter(walk, state, [isUnknown ? UNKNOWN_DIRECTORY : target]), failed: state };
}
