import { zonedTime } from "@/lib/model/time";
import type { Digest, DigestJob } from "@/lib/model/types/channel";
import { amount, counted, inert } from "./text";

export function isTroubled({ state }: Pick<DigestJob, "state">): boolean {
  return state === "failed" || state === "silent";
}

/** What there is of these, as "2 completed, 1 blocked". */
function tally(counts: Record<string, number>): string {
  return Object.entries(counts)
    .flatMap(([word, count]) => (count > 0 ? `${amount(count)} ${word}` : []))
    .join(", ");
}

function jobLine({ name, state, succeeded, failed, tokenShare }: DigestJob): string {
  const share = tokenShare === null ? "" : ` ${Math.round(tokenShare * 100)}% of the week's tokens.`;
  return `Job ${name} (${state}): ${tally({ succeeded, failed }) || "no run ended"}.${share}`;
}

export function digestTitle({ jobs, waiting, attention, brokenChannels }: Digest): string {
  const troubled = jobs.filter(isTroubled).length;
  const concerns = [
    troubled && `${counted(troubled, "job")} in trouble`,
    waiting && counted(waiting, "request waits", "requests wait"),
    attention && `${counted(attention, "thing needs", "things need")} attention`,
    brokenChannels.length && `${counted(brokenChannels.length, "channel is", "channels are")} broken`,
  ].filter(Boolean);
  return `Digest: ${concerns.join(", ") || "all is well"}`;
}

/** The jobs come last, because they are what a short message can best afford to cut. */
export function digestLines(digest: Digest, timezone: string): string[] {
  const { submitted, completed, blocked, rejected, expired, tokens, modelCost, actionCost } = digest;
  const spent = [
    tokens !== null && counted(tokens, "token"),
    modelCost !== null && `${amount(modelCost)}${digest.unpricedTokens > 0 ? "+" : ""} on models`,
    actionCost !== null && `${amount(actionCost)} on actions`,
  ].filter(Boolean);
  const causes = digest.mostBlocked.map(({ action, code, count }) => `${inert(action)} ×${amount(count)} (${code})`);
  return [
    `Since ${zonedTime(Date.parse(digest.from), timezone)}.`,
    `Waiting for a decision: ${amount(digest.waiting)}. In need of attention: ${amount(digest.attention)}.`,
    digest.brokenChannels.length > 0 && `Broken channels: ${digest.brokenChannels.join(", ")}.`,
    `Requests: ${tally({ submitted, completed, blocked, rejected, expired }) || "none"}.`,
    causes.length > 0 && `Blocked most: ${causes.join(", ")}.`,
    `Spent: ${spent.join(", ") || "nothing was reported"}.`,
    digest.checkpoint !== undefined && `Keep this, to check the audit log later: ${digest.checkpoint}`,
    ...digest.jobs.map(jobLine),
    digest.moreJobs > 0 && `And ${counted(digest.moreJobs, "more job")}.`,
  ].filter((line) => line !== false);
}
