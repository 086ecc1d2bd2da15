import { posix } from "node:path";
import { literal, type TouchedFile, type Use, type Word } from "./types";

const STREAM = /^\/dev\/(null|zero|u?random|tty|std(in|out|err)|fd\/\d+)$/;
const TEMP = /^(\/private)?\/(tmp|var\/tmp|var\/folders)(\/|$)/;
const HOME = /^(\/root|(\/home|(\/[a-z])?\/Users)\/[^/]+)(?=\/|$)/;

/** `C:\Users` becomes `/c/Users`, as Git Bash spells it, so that one rule fits every system. */
function withSlashes(path: string): string {
  const drive = /^\/?([a-z]):[\\/]/i.exec(path);
  if (drive) return `/${drive[1]?.toLowerCase()}/${path.slice(drive[0].length).replaceAll("\\", "/")}`;
  return path.startsWith("\\\\") ? path.replaceAll("\\", "/") : path;
}

/** A path that is not absolute keeps its first segment (`.`, `~`, `$DIR`), since what lies above that is not known. */
function normalize(path: string): string {
  const [, anchor = "", rest = ""] = /^([^/]*)\/*(.*)$/s.exec(path) ?? [];
  const tail = posix.normalize(anchor === "" ? `/${rest}` : rest).replace(/(.)\/$/s, "$1");
  if (anchor === "") return tail;
  return tail === "." ? anchor : `${anchor}/${tail}`;
}

/** Resolves paths by their text alone: the files are on the agent's machine. */
export class Project {
  readonly cwd: Word;
  readonly root: string;
  readonly #home: string;

  /** Either stands in for the other. With neither, the project is `.`, and every absolute path lies outside it. */
  constructor(cwd: string | undefined, root: string | undefined) {
    this.root = normalize(withSlashes(root ?? cwd ?? "."));
    this.#home = HOME.exec(this.root)?.[0] ?? "~";
    this.cwd = this.resolve(literal(this.root), literal(cwd ?? "."));
  }

  resolve(directory: Word, { text, dynamic }: Word): Word {
    const path = withSlashes(text).replace(/^~(?=\/|$)/, () => this.#home);
    if (/^[/~]/.test(path) || (dynamic && /^[$`]/.test(path))) return { text: normalize(path), dynamic };
    // On Windows a backslash separates too, and `..\` must not pass for part of a name.
    const unclear = path.includes("..\\");
    return { text: normalize(`${directory.text}/${path}`), dynamic: dynamic || directory.dynamic || unclear };
  }

  /** Nothing for a stream such as /dev/null. */
  touch(directory: Word, [file, access]: Use): TouchedFile[] {
    const { text: path, dynamic } = this.resolve(directory, file);
    if (STREAM.test(path)) return [];
    return [
      { path, access, place: dynamic ? "unknown" : this.#placeOf(path, access === "delete" || access === "move") },
    ];
  }

  #placeOf(path: string, removes: boolean): TouchedFile["place"] {
    const [folder, root] = [`${path}/`, `${this.root}/`];
    // Removing the project's own folder changes the one above it.
    if (removes && root.startsWith(folder)) return "outside";
    if (folder.startsWith(root) && !folder.includes("/../")) return "project";
    return TEMP.test(path) ? "temp" : "outside";
  }
}
