/** The headings whose entries have names or ids, and what one entry is called. */
const HEADINGS = new Map([
  ["connectors", "connector"],
  ["actions", "action"],
  ["rules", "rule"],
  ["limits", "limit"],
  ["agents", "settings of the agent"],
  ["models", "prices of"],
  ["jobs", "job"],
  ["channels", "channel"],
]);

/** An entry's values by their path in it, such as `headers.Authorization`. A list is one value. */
export type Settings = Map<string, unknown>;

function isMapping(value: unknown): value is Record<string, unknown> {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

function flatten(value: unknown, path = "", settings: Settings = new Map()): Settings {
  if (isMapping(value))
    for (const [key, member] of Object.entries(value)) flatten(member, path ? `${path}.${key}` : key, settings);
  else if (value !== null || path !== "") settings.set(path, value);
  return settings;
}

/**
 * What a policy file says, whatever its layout and order: each entry by a name such as "rule reads" or "setting
 * retention". It knows no keys but the headings, so it also takes a file with faults.
 */
export function listEntries(file: unknown): Map<string, Settings> {
  const entries = new Map<string, Settings>();
  for (const [heading, value] of Object.entries(isMapping(file) ? file : {})) {
    if (value === null) continue;
    const noun = HEADINGS.get(heading);
    if (noun && Array.isArray(value)) {
      for (const [index, item] of value.entries()) entries.set(`${noun} ${item?.id ?? index + 1}`, flatten(item));
    } else if (noun && isMapping(value)) {
      for (const [name, item] of Object.entries(value)) entries.set(`${noun} ${name}`, flatten(item));
    } else entries.set(`setting ${heading}`, flatten(value));
  }
  return entries;
}
