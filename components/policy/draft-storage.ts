// Each tab keeps its draft in its session storage. A copy goes to the disk once it is known to show no credential.
// Every copy has a key of its own, and a tab removes only the copy that it wrote or opened, so that tabs never
// overwrite each other's drafts.

export interface KeptDraft {
  text: string;
  base: number;
  /** The text of that version, to show and merge what others save meanwhile. */
  baseText: string;
}

interface TabDraft extends KeptDraft {
  diskKey?: string;
}

const PREFIX = "holdpoint.policy-draft.";

/** Stands in for the session storage while that is full or switched off. */
const inMemory = new Map<string, TabDraft>();

/** Storage can be full or switched off. */
function attempt<Value>(use: () => Value): Value | undefined {
  try {
    return use();
  } catch {
    return undefined;
  }
}

function serialize({ text, base, baseText }: KeptDraft): string {
  return JSON.stringify({ text, base, baseText });
}

function readTab(key: string): TabDraft | undefined {
  return inMemory.get(key) ?? attempt(() => JSON.parse(sessionStorage.getItem(key) ?? ""));
}

function writeTab(key: string, draft: TabDraft | undefined): void {
  if (draft) inMemory.set(key, draft);
  else inMemory.delete(key);
  // What does not fit must not leave an older draft in its place.
  attempt(() => sessionStorage.removeItem(key));
  attempt(() => draft && sessionStorage.setItem(key, JSON.stringify(draft)));
}

function isOnDisk(draft: TabDraft): boolean {
  return attempt(() => localStorage.getItem(draft.diskKey ?? "")) === serialize(draft);
}

function removeFromDisk(draft: TabDraft | undefined): void {
  attempt(() => draft?.diskKey && localStorage.removeItem(draft.diskKey));
}

/** The key of the person's newest draft on the disk. */
export function findOnDisk(email: string): string | undefined {
  const keys = attempt(() => Object.keys(localStorage)) ?? [];
  return keys
    .filter((key) => key.split(" ")[0] === PREFIX + email)
    .sort()
    .at(-1);
}

/** The tab's own draft, or else the newest one on the disk, which becomes the tab's. */
export function openDraft(email: string): KeptDraft | null {
  const own = readTab(PREFIX + email);
  if (own) return own;
  const diskKey = findOnDisk(email);
  const draft = diskKey && attempt((): KeptDraft => JSON.parse(localStorage.getItem(diskKey) ?? ""));
  if (draft) writeTab(PREFIX + email, { ...draft, diskKey });
  return draft || null;
}

/** Null ends the tab's draft. */
export function storeDraft(email: string, draft: KeptDraft | null): void {
  const before = readTab(PREFIX + email);
  if (!draft) removeFromDisk(before);
  writeTab(PREFIX + email, draft ? { ...draft, diskKey: before?.diskKey } : undefined);
}

export function copyToDisk(email: string): void {
  const draft = readTab(PREFIX + email);
  if (!draft || isOnDisk(draft)) return;
  const diskKey = `${PREFIX}${email} ${Date.now()} ${Math.random()}`;
  attempt(() => {
    localStorage.setItem(diskKey, serialize(draft));
    removeFromDisk(draft);
    writeTab(PREFIX + email, { ...draft, diskKey });
  });
}

/** Whether closing the tab would lose a draft. */
export function hasDraftOnlyInTab(): boolean {
  const keys = [...inMemory.keys(), ...(attempt(() => Object.keys(sessionStorage)) ?? [])];
  return keys.some((key) => {
    const draft = key.startsWith(PREFIX) ? readTab(key) : undefined;
    return draft !== undefined && !isOnDisk(draft);
  });
}
