import type { Exact, ExactObject } from "@/lib/model/json";
import { Budget } from "./budget";
import { patchedFiles } from "./patch";
import { Project } from "./paths";
import { run } from "./simple-command";
import { type Access, literal, type ShellCommand, setOf, type TouchedFile, type Use } from "./types";
import { Walk } from "./walk";

/** What a coding agent's tool call would run and touch. */
export interface Activity {
  commands: ShellCommand[];
  files: TouchedFile[];
}

const READ_TOOLS = setOf(`read grep glob ls notebookread readlints view_image
  read_file read_many_files list_directory grep_search search_file_content`);
const WRITE_TOOLS = setOf("write edit multiedit notebookedit strreplace editnotebook write_file replace");
/** Their `command` is `view` or a kind of edit. */
const EDITORS = setOf("str_replace_editor str_replace_based_edit_tool file_editor");
const PATCH_TOOLS = setOf("apply_patch applypatch");

const PATH_KEYS = [
  "file_path",
  "path",
  "paths",
  "absolute_path",
  "notebook_path",
  "target_file",
  "target_notebook",
  "dir_path",
  "include",
  "include_pattern",
  "glob",
  "glob_pattern",
];
const DIRECTORY_KEYS = ["cwd", "workdir", "working_directory", "dir_path", "directory"];

function strings(object: ExactObject | null, keys: string[]): string[] {
  return keys.flatMap((key) => {
    const value: Exact[] = [object?.get(key) ?? []].flat();
    if (value.some((item) => typeof item !== "string")) throw new Error(`${key} is not text`);
    return (value as string[]).filter((item) => item !== "");
  });
}

function accessOf(tool: string, payload: ExactObject): Access | undefined {
  if (EDITORS.has(tool)) return payload.get("command") === "view" ? "read" : "write";
  if (tool === "delete") return "delete";
  return READ_TOOLS.has(tool) ? "read" : WRITE_TOOLS.has(tool) ? "write" : undefined;
}

function toolFiles(tool: string, payload: ExactObject): Use[] | undefined {
  if (PATCH_TOOLS.has(tool)) return patchedFiles(strings(payload, ["command", "input", "patch"]).join("\n"));
  const access = accessOf(tool, payload);
  if (!access && payload.has("command")) return undefined;
  const paths = strings(payload, PATH_KEYS);
  if (paths.length === 0 && access && access !== "read") throw new Error("it names no file");
  return paths.map((path) => [literal(path), access ?? "named"]);
}

/** `tool` is in lower case. Throws on a call that cannot be read, or is too large to. */
export function activityOf(tool: string, payload: ExactObject, context: ExactObject | null): Activity {
  const project = new Project(strings(context, ["cwd"])[0], strings(context, ["projectRoot"])[0]);
  const budget = new Budget();
  const uses = toolFiles(tool, payload);
  if (uses) {
    for (const [{ text }] of uses) budget.spendOn(project.cwd.text + text);
    return { commands: [], files: uses.flatMap((use) => project.touch(project.cwd, use)) };
  }

  const asked = strings(payload, DIRECTORY_KEYS).map((path) => project.resolve(project.cwd, literal(path)));
  if (asked.length > DIRECTORY_KEYS.length) throw new Error("it names too many directories");
  const state = { directories: asked.length > 0 ? asked : [project.cwd], values: new Map() };
  const input = { from: [] };
  const walk = new Walk(project, budget);
  const command = payload.get("command");
  if (typeof command === "string") walk.script(command, state, input);
  else if (Array.isArray(command) && command.every((word) => typeof word === "string"))
    run(walk, command.map(literal), state, { input, redirects: [], expands: [], assigns: [], dynamic: false });
  else throw new Error("command is not text");
  // A wrapper and the command behind it share their redirections.
  return { commands: walk.commands, files: [...new Set(walk.commands.flatMap(({ files }) => files))] };
}
