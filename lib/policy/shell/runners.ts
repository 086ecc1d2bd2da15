import { Arguments } from "./arguments";
import { containerCommand } from "./containers";
import { readFind } from "./find";
import type { Behaviour } from "./programs";
import { UNKNOWN_DIRECTORY } from "./state";
import { type Input, literal, setOf, type Use, type Word } from "./types";
import { joinWords } from "./words";

interface Wrapper {
  /** Its options that take a value. */
  valued?: string;
  /** How many operands come before the command. */
  skipped?: number;
  /** Its options that name a directory to enter, or a script to run. */
  chdir?: string;
  script?: string;
  /** It adds no effect to the command's own. */
  plain?: boolean;
}

const PACKAGE_RUNNER: Wrapper = { valued: "-p --package -w --workspace --filter", script: "-c --call" };
const PYTHON_RUNNER: Wrapper = {
  valued: "-n --name -p --python --with --with-requirements --from --extra --group --project --package -e --env-file",
  chdir: "--directory --cwd",
};

/** By name, or by name and subcommand. */
const WRAPPERS = new Map<string, Wrapper>(
  Object.entries({
    sudo: { valued: "-u --user -g --group -h --host -p --prompt -C -R -r -t -T -U", chdir: "-D --chdir" },
    doas: { valued: "-u -C" },
    env: { valued: "-u --unset -P -a --argv0", chdir: "-C --chdir", script: "-S --split-string", plain: true },
    timeout: { valued: "-k --kill-after -s --signal", skipped: 1, plain: true },
    nice: { valued: "-n --adjustment", plain: true },
    ionice: { valued: "-c --class -n --classdata" },
    stdbuf: { valued: "-i -o -e", plain: true },
    time: { valued: "-f --format -o --output" },
    exec: { valued: "-a" },
    flock: { valued: "-w --timeout -E", skipped: 1, script: "-c --command" },
    strace: { valued: "-e -o -p -s -u" },
    "xvfb-run": { valued: "-n -s --server-args -e -f" },
    chroot: { skipped: 1 },
    taskset: { skipped: 1 },
    "direnv exec": { skipped: 1 },
    ...Object.fromEntries([...setOf("nohup setsid busybox caffeinate unbuffer cross-env")].map((name) => [name, {}])),
    ...Object.fromEntries(
      [
        "npx",
        "bunx",
        "pnpx",
        "npm exec",
        "npm x",
        "bun x",
        "composer exec",
        "pnpm exec",
        "pnpm dlx",
        "yarn exec",
        "yarn dlx",
        "bundle exec",
      ].map((name) => [name, PACKAGE_RUNNER]),
    ),
    ...Object.fromEntries(
      [
        "uvx",
        "uv run",
        "poetry run",
        "pipenv run",
        "pipx run",
        "pdm run",
        "hatch run",
        "rye run",
        "pixi run",
        "conda run",
      ].map((name) => [name, PYTHON_RUNNER]),
    ),
  }),
);

/** These take options in any number, and then the command after `--`. */
const AFTER_SEPARATOR = setOf("dotenv dotenvx doppler infisical op mise aws-vault kubectl oc");
const CONTAINER_TOOLS = setOf("docker podman nerdctl docker-compose podman-compose");
/** The options with a value that a package manager takes before its `exec` or `run`. */
const MANAGER_OPTIONS = "--filter -F -w --workspace -C --dir --prefix --cwd --directory --project";

const SHELLS = setOf("sh bash zsh dash ash ksh fish");
/** Each with its options that take the place of a file of code. */
const INTERPRETERS = new Map([
  ["python", "-c -m"],
  ["perl", "-e -E"],
  ["php", "-r"],
  ...["ruby", "lua"].map((name) => [name, "-e"] as const),
  ...["node", "nodejs", "bun", "tsx"].map((name) => [name, "-e --eval -p --print"] as const),
]);
const STANDARD_INPUT = /^(-|\/dev\/stdin|\/dev\/fd\/0|\/proc\/self\/fd\/0)$/;
const MAX_REPEATED_WORDS = 2000;
const MAX_REPEATED_LENGTH = 65_536;
const ASSIGNMENT = /^(\w+)=/;

function wrapped({ valued, skipped = 0, chdir = "", script = "", plain }: Wrapper, args: Word[]): Behaviour {
  const options = `${valued} ${chdir} ${script}`;
  const parsed = new Arguments(args, options, true);
  const after = skipped > 0 ? new Arguments(parsed.operands.slice(skipped), options, true) : parsed;
  const start = after.operands.findIndex(({ text }) => text !== "-" && !ASSIGNMENT.test(text));
  const words = start < 0 ? [] : after.operands.slice(start);
  const assigns = after.operands
    .slice(0, start < 0 ? undefined : start)
    .flatMap(({ text }) => ASSIGNMENT.exec(text)?.[1] ?? []);
  const scripts = after.values(script);
  const uses = parsed.values("--env-file").map((file): Use => [file, "read"]);
  const common = { uses, assigns, chdir: parsed.values(chdir), readOnly: plain && words.length > 0 };
  return scripts.length > 0
    ? { ...common, scripts: [joinWords([...scripts, ...words])] }
    : { ...common, commands: [{ words }] };
}

/** Code from a file, or else from standard input. */
function runsCode(file: Word | undefined, input: Input): Behaviour {
  const codeFile = file && !STANDARD_INPUT.test(file.text) ? file : input.file;
  return codeFile ? { codeFile, codeFrom: codeFile.from } : { codeFrom: input.text ? input.text.from : input.from };
}

function shell(args: Word[], input: Input, sameShell: boolean): Behaviour {
  const dashed = args.map((word) => (/^\+[a-zA-Z]+$/.test(word.text) ? literal(`-${word.text.slice(1)}`) : word));
  const parsed = new Arguments(dashed, "-o -O --rcfile --init-file", true);
  if (parsed.has("--version --help")) return {};
  if (parsed.has("-c")) {
    const uses = parsed.operands.slice(1).map((file): Use => [file, "named"]);
    return { scripts: parsed.operands.slice(0, 1), uses, readOnly: !parsed.has("-i --rcfile --init-file") };
  }
  const code = runsCode(parsed.has("-s") ? undefined : parsed.operands[0], input);
  if (code.codeFile) return { ...code, opaque: code.codeFile.text.startsWith("<(") };
  return input.text ? { scripts: [input.text], sameShell } : { ...code, opaque: true };
}

function interpreter(name: string, args: Word[], input: Input): Behaviour {
  const inline = INTERPRETERS.get(name) ?? "";
  const parsed = new Arguments(args, `${inline} -W -X`, true);
  const edits = /^(perl|ruby)$/.test(name) && parsed.has("-i");
  const uses = edits ? parsed.operands.map((file): Use => [file, "write"]) : undefined;
  return parsed.has(inline)
    ? { uses, codeFrom: joinWords(parsed.values(inline)).from }
    : { uses, ...runsCode(parsed.operands[0], input) };
}

/** One command for each of the files, which takes the place of the mark or else comes last. */
function forEachFile(words: Word[], files: Word[], mark: string | undefined): Word[][] {
  if (!mark) return [[...words, ...files]];
  if (words.length * files.length > MAX_REPEATED_WORDS) throw new Error(`${mark} stands for too many words`);
  return files.map((file) =>
    words.map((word) => {
      const pieces = word.text.split(mark);
      if (pieces.length * file.text.length > MAX_REPEATED_LENGTH) throw new Error(`${mark} stands for too much text`);
      return pieces.length === 1
        ? word
        : { ...word, text: pieces.join(file.text), dynamic: word.dynamic || file.dynamic, pattern: true };
    }),
  );
}

function xargs(args: Word[], input: Input): Behaviour {
  const parsed = new Arguments(args, "-I -J -n -P -L -s -d -E -a --max-args --max-procs --delimiter --arg-file", true);
  const lists = parsed.values("-a --arg-file");
  const files = (lists.length === 0 && input.listed) || [{ text: "$input", dynamic: true, from: input.from }];
  const mark = parsed.values("-I -J --replace")[0]?.text ?? (parsed.has("-i --replace") ? "{}" : undefined);
  const words = parsed.operands.length > 0 ? parsed.operands : [literal("echo")];
  return {
    uses: lists.map((file) => [file, "read"]),
    readOnly: true,
    commands: forEachFile(words, files, mark).map((each) => ({ words: each })),
    listed: words.some(({ text }) => text === "-l") && /^(e?grep|rg)$/.test(words[0]?.text ?? "") ? files : undefined,
  };
}

function find(args: Word[]): Behaviour {
  const { found, commands, uses, lists } = readFind(args);
  return {
    uses,
    readOnly: uses.length === 0 && !args.some(({ dynamic }) => dynamic),
    listed: lists ? found : undefined,
    commands: commands.flatMap(({ words, elsewhere }) =>
      forEachFile(words, found, "{}").map((each) => ({ words: each, chdir: elsewhere ? [UNKNOWN_DIRECTORY] : [] })),
    ),
  };
}

/** The programs that run other commands or code. */
export function runner(name: string, args: Word[], input: Input): Behaviour | undefined {
  const wrapper = WRAPPERS.get(name);
  if (wrapper) return wrapped(wrapper, args);
  const [verb, ...rest] = new Arguments(args, MANAGER_OPTIONS, true).operands;
  const subcommand = WRAPPERS.get(`${name} ${verb?.text}`);
  if (subcommand) {
    const behaviour = wrapped(subcommand, rest);
    const entered = new Arguments(args, MANAGER_OPTIONS, true).values("-C --dir --prefix --cwd --directory");
    return { ...behaviour, chdir: [...entered, ...(behaviour.chdir ?? [])] };
  }
  if (CONTAINER_TOOLS.has(name)) return { commands: [containerCommand(args)] };
  if (AFTER_SEPARATOR.has(name)) {
    const separator = args.findIndex(({ text }) => text === "--");
    return { commands: separator < 0 ? [] : [{ words: args.slice(separator + 1) }] };
  }
  if (SHELLS.has(name)) return shell(args, input, false);
  const language = /^([a-z]+)[\d.]*$/.exec(name)?.[1] ?? "";
  if (INTERPRETERS.has(language)) return interpreter(language, args, input);
  switch (name) {
    case ".":
    case "source":
      return shell(args, input, true);
    case "eval":
      return { uses: [], scripts: [joinWords(args[0]?.text === "--" ? args.slice(1) : args)], sameShell: true };
    case "builtin":
    case "command": {
      const parsed = new Arguments(args, "", true);
      return {
        uses: [],
        readOnly: true,
        sameShell: true,
        commands: parsed.has("-v -V") ? [] : [{ words: parsed.operands }],
      };
    }
    case "trap":
      return { uses: [], scripts: new Arguments(args, "", true).operands.slice(0, 1) };
    case "alias":
      return { uses: [], opaque: args.some(({ text }) => text.includes("=")) };
    case "watch":
      return { uses: [], scripts: [joinWords(new Arguments(args, "-n --interval", true).operands)] };
    case "su":
    case "script": {
      const scripts = new Arguments(args, "-c --command").values("-c --command");
      return { scripts, opaque: scripts.length === 0 };
    }
    case "parallel":
      return { opaque: true };
    case "xargs":
      return xargs(args, input);
    case "find":
      return find(args);
    default:
      return undefined;
  }
}
