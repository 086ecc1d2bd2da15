import { refresh } from "next/cache";
import { type Account, isSameAccount, type Refusal, type Reply, SESSION_ENDED } from "@/components/shared/answers";
import type { UserActor } from "@/lib/model/types/identity";
import { type Answer, holdpoint, type Operations } from "@/lib/server/handle";
import { currentActor } from "./session";

type Call<Value> = (operations: Operations, actor: UserActor) => Promise<Answer<Value>>;

/** These refusals mean that the page showed something that is no longer so. */
const OUTDATED_STATUSES = [403, 404, 409];

function accountChanged({ email, role }: UserActor, shown: Account | undefined): Refusal {
  const detail =
    email === shown?.email
      ? `Your role is now ${role}, and this page was showing ${shown.role}.`
      : `This browser is now signed in as ${email} (${role}), not as the person that this page was showing.`;
  return { code: "stale_view", status: 409, title: "The account has changed", detail, account: { email, role } };
}

function notRecorded(problem: Refusal): Reply<never> {
  // An operation that the command line or the API calls too may say so itself.
  if (problem.detail.includes("Nothing was ")) return { ok: false, problem };
  return { ok: false, problem: { ...problem, detail: `${problem.detail} Nothing was recorded.` } };
}

/** The body of a server action that only reads. An ended session is a refusal, so the page stays as it is. */
export async function read<Value>(call: Call<Value>): Promise<Reply<Value>> {
  const actor = await currentActor();
  return actor ? call(holdpoint().operations, actor) : { ok: false, problem: SESSION_ENDED };
}

/**
 * The body of every server action that changes something. It calls the operation only if the session is still that of
 * the account which the page showed. The page is then rendered again, after a success and after a refusal that shows
 * it to be outdated. `refresh: false` is for a page that reads its own data again.
 */
export async function change<Value>(
  account: Account,
  call: Call<Value>,
  options: { refresh: boolean } = { refresh: true },
): Promise<Reply<Value>> {
  const actor = await currentActor();
  if (!actor) return notRecorded(SESSION_ENDED);
  if (!isSameAccount(actor, account)) {
    refresh();
    return notRecorded(accountChanged(actor, account));
  }
  const answer = await call(holdpoint().operations, actor);
  const isOutdated = !answer.ok && OUTDATED_STATUSES.includes(answer.problem.status);
  if (options.refresh && (answer.ok || isOutdated)) refresh();
  return isOutdated ? notRecorded(answer.problem) : answer;
}
