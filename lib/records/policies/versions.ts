import * as z from "zod";
import type { Queries } from "@/db/queries/queries";
import type { Row } from "@/db/rows";
import { Problem } from "@/lib/model/problem";
import type { Draft } from "@/lib/model/types/policy";
import type { Texts } from "@/lib/policy/studies";

/** 0 stands for the time before the first. */
export const versionNumber = z.coerce
  .number("must be the number of a version")
  .int()
  .min(0)
  .max(2 ** 31);

export const draftFields = { text: z.string(), base: versionNumber.optional() };

export async function findVersion(q: Queries, version: number): Promise<Row<"policies">> {
  const row = await q.policy(version);
  if (!row) throw new Problem("not_found", `There is no version ${version} of the policy.`);
  return row;
}

/** A draft with the stored texts that belong to it, and the version in force. */
export async function textsOf(q: Queries, { text, base }: Draft): Promise<{ texts: Texts; version: number }> {
  const { version = 0, text: currentText = "" } = (await q.policy()) ?? {};
  const isOlder = base !== undefined && base !== version;
  const baseText = !isOlder ? currentText : base === 0 ? "" : (await findVersion(q, base)).text;
  return { texts: { text, baseText, currentText }, version };
}
