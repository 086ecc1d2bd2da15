import { createPublicKey, hash as digest, type KeyObject, sign, verify } from "node:crypto";
import { Problem } from "./problem";
import type { Checkpoint, PublicKey } from "./types/checkpoint";

/** docs/audit.md specifies the line; a change to it is a new FORMAT. */
const FORMAT = "holdpoint-checkpoint-1";
const LINE = /^holdpoint-checkpoint-1\s+(\d{1,15})\s+([0-9a-f]{64})\s+([\dT:.-]{23}Z)\s+([0-9a-f]{16})\s+[0-9a-f]{128}/;
/** Every Ed25519 public key begins alike in PEM, and fits one line. */
const PUBLIC_KEY = /MCowBQYDK2VwAyEA[\w+/]{43}=/g;

export function describeKey(key: KeyObject): PublicKey {
  const publicKey = key.type === "public" ? key : createPublicKey(key);
  return {
    keyId: digest("sha256", publicKey.export({ type: "spki", format: "der" })).slice(0, 16),
    publicKey: String(publicKey.export({ type: "spki", format: "pem" })),
  };
}

export function signCheckpoint(key: KeyObject, seq: number, hash: string, at: string): Checkpoint {
  const { keyId } = describeKey(key);
  const statement = [FORMAT, seq, hash, at, keyId].join(" ");
  return { seq, hash, at, keyId, text: `${statement} ${sign(null, Buffer.from(statement), key).toString("hex")}` };
}

export function isSignedBy({ text }: Checkpoint, key: KeyObject): boolean {
  const end = text.lastIndexOf(" ");
  return verify(null, Buffer.from(text.slice(0, end)), key, Buffer.from(text.slice(end + 1), "hex"));
}

/** The checkpoint with which a text begins. A mail program may have broken its line at a space. */
export function parseCheckpoint(text: string): Checkpoint | undefined {
  const [line, seq, hash = "", at = "", keyId = ""] = LINE.exec(text) ?? [];
  return line ? { seq: Number(seq), hash, at, keyId, text: line.replace(/\s+/g, " ") } : undefined;
}

/** Every checkpoint in a text, such as a saved message or a whole mailbox. `source` names the text in errors. */
export function findCheckpoints(text: string, source: string): Checkpoint[] {
  // A saved mail has its long lines broken with "=".
  const [, ...rests] = text.replace(/=\r?\n/g, "").split(FORMAT);
  if (rests.length === 0)
    throw new Problem("invalid_input", `${source} holds no checkpoint: UTF-8 text that begins with ${FORMAT}.`);
  const found = rests.map((rest): [string, Checkpoint] => {
    const checkpoint = parseCheckpoint(FORMAT + rest);
    if (!checkpoint) throw new Problem("invalid_input", `A checkpoint in ${source} is damaged or cut short.`);
    return [checkpoint.text, checkpoint];
  });
  return [...new Map(found).values()];
}

export function findPublicKeys(text: string, source: string): KeyObject[] {
  const keys = text.match(PUBLIC_KEY);
  if (keys) return keys.map((key) => createPublicKey({ key: Buffer.from(key, "base64"), format: "der", type: "spki" }));
  throw new Problem("invalid_input", `${source} holds no Ed25519 public key, as \`holdpoint audit key\` prints it.`);
}

/** Fails unless one of the keys has signed each checkpoint. */
export function requireSigned(checkpoints: Checkpoint[], keys: KeyObject[]): void {
  const byId = new Map(keys.map((key) => [describeKey(key).keyId, key]));
  for (const checkpoint of checkpoints) {
    const key = byId.get(checkpoint.keyId);
    if (key && isSignedBy(checkpoint, key)) continue;
    const why = key
      ? "was changed or forged: its signature is wrong"
      : `names the key ${checkpoint.keyId}, and you gave ${[...byId.keys()].join(", ")}`;
    throw new Problem("invalid_input", `The checkpoint of ${checkpoint.at} ${why}.`);
  }
}
