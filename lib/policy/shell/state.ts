import type { Word } from "./types";

const MAX_DIRECTORIES = 8;
const MAX_VALUES = 32;

export const UNKNOWN_DIRECTORY: Word = { text: "$PWD", dynamic: true };

/** What is known about the shell at one point of a script. */
export interface State {
  /** Every directory that it may be in: after `cd x; …` that includes the old one, because `cd` can fail. */
  directories: Word[];
  /** The variables that the script has set. One that may hold something else by now is dynamic. */
  values: ReadonlyMap<string, Word>;
}

export interface Outcome {
  ok: State;
  failed: State;
  /** The file names that the command prints, as patterns. */
  listed?: Word[];
  /** The text that the command prints, where the script shows it. */
  printed?: Word;
}

export function always(state: State): Outcome {
  return { ok: state, failed: state };
}

/** What holds whichever of two ways the script took. Gives `one` itself if `other` adds no doubt to it. */
export function merge(one: State, other: State): State {
  if (one === other) return one;
  const known = new Set(one.directories.map(({ text }) => text));
  const added = other.directories.filter(({ text }) => !known.has(text));
  const doubts: [string, Word][] = [];
  for (const [name, value] of new Map([...other.values, ...one.values])) {
    const isKnownDoubt = one.values.get(name)?.dynamic;
    if (one.values.get(name) !== other.values.get(name) && !isKnownDoubt)
      doubts.push([name, { ...value, dynamic: true }]);
  }
  if (added.length === 0 && doubts.length === 0) return one;
  const values = new Map([...new Map([...one.values, ...doubts])].slice(0, MAX_VALUES));
  const directories = [...one.directories, ...added];
  if (directories.length > MAX_DIRECTORIES)
    directories.splice(1, directories.length - MAX_DIRECTORIES + 1, UNKNOWN_DIRECTORY);
  return { directories, values };
}

export function afterEither({ ok, failed }: Outcome): State {
  return merge(ok, failed);
}

export function withValue(state: State, name: string, value: Word | undefined): State {
  const values = new Map(state.values);
  values.delete(name);
  if (value && values.size < MAX_VALUES) values.set(name, value);
  return { ...state, values };
}

export function withoutValues(state: State): State {
  return { ...state, values: new Map() };
}
