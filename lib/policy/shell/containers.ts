import { Arguments } from "./arguments";
import type { Word } from "./types";

const GLOBAL_OPTIONS = `-H --host -c --context --config -l --log-level
  -f --file -p --project-name --project-directory --profile --env-file --progress --ansi`.replace(/\s+/g, " ");
const SHORT_OPTIONS = "-a -c -e -h -l -m -p -u -v -w";
/** `run` has about a hundred long options. All but these take a value. */
const SWITCH =
  /^--(rm|detach|interactive|tty|no-\w+|privileged|init|read-only|publish-all|quiet(-\w+)?|build|service-ports|use-aliases|remove-orphans|oom-kill-disable|sig-proxy|replace|help|dry-run)$/i;

export interface ContainerCommand {
  /** It is `exec` or `run`. */
  runs: boolean;
  /** The command for the container. None if the image's own runs. */
  words: Word[];
  chdir: Word[];
}

/** Reads the arguments of Docker, Compose or Podman. */
export function containerCommand(args: Word[]): ContainerCommand {
  const [first, ...afterFirst] = new Arguments(args, GLOBAL_OPTIONS, true).operands;
  if (first?.text === "compose" || first?.text === "container") return readVerb(afterFirst);
  return readVerb(args);
}

function readVerb(args: Word[]): ContainerCommand {
  const [verb, ...rest] = new Arguments(args, GLOBAL_OPTIONS, true).operands;
  if (verb?.text !== "exec" && verb?.text !== "run") return { runs: false, words: [], chdir: [] };
  const valued = new Set(rest.map(({ text }) => text).filter((text) => /^--[\w-]+$/.test(text) && !SWITCH.test(text)));
  const own = new Arguments(rest, [SHORT_OPTIONS, ...[...valued].slice(0, 100)].join(" "), true);
  const words = own.operands.slice(own.operands[1]?.text === "--" ? 2 : 1);
  const entrypoint = own.values("--entrypoint").filter(({ text }) => text !== "");
  return { runs: true, words: [...entrypoint, ...words], chdir: own.values("-w --workdir") };
}
