import { createPrivateKey, generateKeyPairSync, type KeyObject } from "node:crypto";
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { dirname } from "node:path";
import { parseCheckpoint } from "@/lib/model/checkpoint";
import { Problem } from "@/lib/model/problem";
import type { Checkpoint } from "@/lib/model/types/checkpoint";
import { replaceFile } from "@/lib/records/replace-file";

/** What checkpoints need outside the database. */
export interface SigningFiles {
  key: string;
  /** The latest checkpoint that this node has made or checked. */
  last: string;
}

function unusable(what: string, error: unknown): Problem {
  return new Problem("cannot_sign", `Cannot ${what}: ${(error as Error).message}.`);
}

async function read(file: string): Promise<string | null> {
  try {
    return await readFile(file, "utf8");
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === "ENOENT") return null;
    throw unusable(`read ${file}`, error);
  }
}

async function create(file: string, text: string): Promise<void> {
  await mkdir(dirname(file), { recursive: true, mode: 0o700 });
  await writeFile(file, text, { flag: "wx", mode: 0o600, flush: true });
}

export async function readKey(file: string): Promise<KeyObject | null> {
  const pem = await read(file);
  if (pem === null) return null;
  try {
    const key = createPrivateKey(pem);
    if (key.asymmetricKeyType === "ed25519") return key;
  } catch {
    // OpenSSL's own words say less than those below.
  }
  throw new Problem("cannot_sign", `${file} is not an Ed25519 private key in PEM, without a passphrase.`);
}

/** It never replaces a key: of two processes that make one at once, both use the first. */
export async function makeKey(file: string): Promise<KeyObject> {
  const { privateKey } = generateKeyPairSync("ed25519");
  try {
    await create(file, String(privateKey.export({ type: "pkcs8", format: "pem" })));
    return privateKey;
  } catch (error) {
    const other = (error as NodeJS.ErrnoException).code === "EEXIST" && (await readKey(file));
    if (other) return other;
    throw unusable("make the checkpoint key; set HOLDPOINT_DATA or HOLDPOINT_CHECKPOINT_KEY", error);
  }
}

export async function readLast(file: string): Promise<Checkpoint[]> {
  const text = await read(file);
  if (text === null) return [];
  const checkpoint = parseCheckpoint(text.trim());
  if (checkpoint) return [checkpoint];
  throw new Problem("cannot_sign", `${file} is damaged. Put the latest checkpoint there, or delete it.`);
}

/** For work that needs no checkpoint. A node on PostgreSQL may have no data folder that it can read. */
export async function readLastIfAny(files: SigningFiles | undefined): Promise<Checkpoint[]> {
  return files ? readLast(files.last).catch(() => []) : [];
}

export async function writeLast(file: string, { text }: Checkpoint): Promise<void> {
  try {
    await mkdir(dirname(file), { recursive: true, mode: 0o700 });
    await replaceFile(file, `${text}\n`);
  } catch (error) {
    throw unusable("keep the checkpoint; set HOLDPOINT_DATA to a folder that can be written", error);
  }
}
