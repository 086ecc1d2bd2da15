import { DrizzleQueryError } from "drizzle-orm";
import { Problem } from "@/lib/model/problem";

/** A fault of the database. Drizzle's own message quotes the query's parameters, and so a payload: it is left out. */
export function unavailable(error: unknown): Problem {
  if (error instanceof Problem) return error;
  const cause = (error instanceof DrizzleQueryError ? error.cause : error) as NodeJS.ErrnoException;
  const problem = new Problem(
    "unavailable",
    "The database cannot be used right now, and nothing runs meanwhile. Try again shortly.",
    { retryAfterSeconds: 1 },
  );
  problem.cause = cause.message || cause.code;
  return problem;
}

/** The commit itself failed, and a lost answer looks the same as a refusal. */
export function commitUnknown(error: unknown): Problem {
  const problem = new Problem(
    "unavailable",
    "The database failed while it stored this, which may or may not have taken effect. Look at the result before you try again.",
    { retryAfterSeconds: 1 },
  );
  problem.cause = unavailable(error).cause;
  return problem;
}

export async function guarded<Result>(work: () => PromiseLike<Result>): Promise<Result> {
  try {
    return await work();
  } catch (error) {
    throw unavailable(error);
  }
}
