import type { UserActor } from "@/lib/model/types/identity";
import type { Answer, Operations } from "@/lib/server/handle";

export type InputOf<Name extends keyof Operations> = Parameters<Operations[Name]>[1];

/** The person and the role that a page shows in its header. */
export type Account = Pick<UserActor, "email" | "role">;

/** `account` is the session's, if it is not the one that the page showed. */
export type Refusal = Extract<Answer<unknown>, { ok: false }>["problem"] & { account?: Account };

/** What a server action answers. */
export type Reply<Value> = { ok: true; value: Value } | { ok: false; problem: Refusal };

export const SESSION_ENDED: Refusal = {
  code: "unauthenticated",
  status: 401,
  title: "Not signed in",
  detail: "Your session has ended.",
};

export function isSameAccount(account: Account, other: Account | undefined): boolean {
  return account.email === other?.email && account.role === other.role;
}

/** The value, or an error for the error page. Of an error only `digest` reaches the browser, so it carries the code. */
export function unwrap<Value>(answer: Answer<Value>): Value {
  if (answer.ok) return answer.value;
  throw Object.assign(new Error(answer.problem.detail), { digest: answer.problem.code });
}

/** What the form showed has changed, so sending the same again would be refused again. */
export function isOutdated(problem: Refusal | null): boolean {
  return problem?.code === "stale_view" && !problem.account;
}
