import { isDeepStrictEqual } from "node:util";
import type { Scalar } from "yaml";
import { REDACTED } from "@/lib/model/secrets";
import { commentMasker, commentsOf, type Masks, maskPolicy, masksOf, scalarsOf, writtenAs } from "./mask";
import type { Policy } from "./policy";
import { Source } from "./source";
import { type Splice, spliced } from "./splice";

/** The keys that say where a connector, a channel or a classifier sends its credentials. */
const DESTINATION = ["type", "baseUrl", "url", "command", "connector"];

const TYPE_AGAIN = "Type the credential again, or write ${secret.NAME}";

function valueAt(root: unknown, path: string[]): unknown {
  return path.reduce((value, key) => (value as Record<string, unknown> | null | undefined)?.[key], root);
}

/** The path of the connector, channel, heartbeat, classifier or action whose credential this path can hold. */
function holderOf(path: string[]): string[] | undefined {
  const [heading] = path;
  if (heading === "connectors" || heading === "channels") return path.slice(0, 2);
  if (heading === "actions") return /^(verify\.)?call$/.test(path.slice(2).join(".")) ? path.slice(0, 2) : undefined;
  if (heading === "heartbeat") return path.slice(0, 1);
  const length = heading === "agents" ? 4 : 2;
  return path[length - 2] === "injection" && path[length - 1] === "classifier" ? path.slice(0, length) : undefined;
}

/** The path after a plain host may change: an action's `call` can choose any path there too. */
function destinationOf(root: unknown, holder: string[]): unknown[] {
  if (holder[0] === "actions")
    return destinationOf(root, ["connectors", String(valueAt(root, [...holder, "connector"]))]);
  return DESTINATION.map((key) => {
    const value = valueAt(root, [...holder, key]);
    const origin = key === "baseUrl" && typeof value === "string" && /^https?:\/\/[\w.:[\]-]+(?=\/|$)/.exec(value)?.[0];
    return origin || value;
  });
}

/** The credential that each masked scalar of the draft stands for. Throws `invalid_policy` if one stands for none. */
function credentialsFor(draft: Source, base: Source, masked: Source, masks: Masks): Map<Scalar, string> {
  const forms = new Set(masks.values());
  const found = new Map<Scalar, string>();
  for (const [scalar, path] of draft.placesOf(scalarsOf(draft, (text) => text.includes(REDACTED)))) {
    const holder = holderOf(path);
    const before = valueAt(base.value, path);
    // Elsewhere, as in a condition, the word is only a word.
    if (!holder && !forms.has(scalar.value as string)) continue;
    // Where the base has the very word, it stands for itself. An alias must not bring a credential there.
    const isKept = typeof before === "string" && (before === scalar.value || masks.get(before.trim()) === scalar.value);
    const credential = isKept ? before : undefined;
    if (credential === undefined || credential !== (found.get(scalar) ?? credential)) {
      draft.fault(path, `${REDACTED} keeps a credential only in the place and the text that it came in. ${TYPE_AGAIN}`);
    } else if (
      holder &&
      credential !== scalar.value &&
      !isDeepStrictEqual(destinationOf(draft.value, holder), destinationOf(masked.value, holder))
    ) {
      draft.fault(path, `${REDACTED} stands for a credential that was given for another address. ${TYPE_AGAIN}`);
    } else found.set(scalar, credential);
  }
  draft.throwFaults();
  return found;
}

/** Only those that the credentials which stay would mask again. */
function commentsBack(text: string, baseText: string, kept: Masks): Splice[] {
  const mask = commentMasker(kept);
  const originals = new Map<string, string[]>();
  for (const { text: original } of commentsOf(baseText)) {
    const shown = mask(original);
    if (shown === original) continue;
    if (!originals.has(shown)) originals.set(shown, []);
    originals.get(shown)?.push(original);
  }
  return commentsOf(text).map((comment) => ({
    ...comment,
    text: originals.get(comment.text)?.shift() ?? comment.text,
  }));
}

/**
 * Puts the credentials of the base back into a draft that was made from its masked text. Each goes only to the key
 * that it came from, and only while that still leads to the same host. Throws `invalid_policy`, quoting none of them.
 */
export function unmaskPolicy(text: string, baseText: string, basePolicy: Policy): string {
  const maskedText = maskPolicy(baseText, basePolicy);
  if (text === maskedText) return baseText;
  const masks = masksOf(basePolicy);
  const base = Source.parse(baseText);
  const credentials = credentialsFor(new Source(text), base, new Source(maskedText), masks);
  const spellings = new Map(
    scalarsOf(base, (value) => masks.has(value.trim())).map((one) => [one.value, writtenAs(one, baseText).text]),
  );
  // A spelling is kept if it means the same inside and outside of {…}, and leaves the lines their numbers.
  const spell = (credential: string): string => {
    const written = spellings.get(credential) ?? "";
    return /^(["'].*|[^|>,[\]{}\r\n]+)$/.test(written) ? written : JSON.stringify(credential);
  };
  const staying = new Set([...credentials.values()].map((credential) => credential.trim()));
  return spliced(text, [
    ...[...credentials].map(([scalar, credential]) => ({ ...writtenAs(scalar, text), text: spell(credential) })),
    ...commentsBack(text, baseText, new Map([...masks].filter(([credential]) => staying.has(credential)))),
  ]);
}
