import type { Cause } from "./types/request";

const PROBLEMS = {
  invalid_json: [400, "The body is not valid JSON"],
  duplicate_key: [400, "A key occurs twice"],
  too_deep: [400, "The JSON is nested too deeply"],
  invalid_input: [400, "A field is not valid"],
  invalid_policy: [400, "The policy is not valid"],
  unauthenticated: [401, "Not signed in"],
  forbidden: [403, "Not allowed"],
  not_approver: [403, "It is for others to approve"],
  not_found: [404, "Not found"],
  method_not_allowed: [405, "Method not allowed"],
  already_exists: [409, "It exists already"],
  already_decided: [409, "The request no longer waits for a decision"],
  already_approved: [409, "The same person has approved it already"],
  expired: [409, "The request has expired"],
  now_blocked: [409, "The request may no longer run"],
  stale_digest: [409, "The request is not the one that was shown"],
  reveal_required: [409, "An edit must start from the revealed payload"],
  stale_view: [409, "It has changed since it was shown"],
  already_claimed: [409, "Another claim has won"],
  wrong_status: [409, "Not possible in this status"],
  not_yet: [409, "The request must wait"],
  index_behind: [409, "The search index is still catching up"],
  not_grantable: [409, "No grant can be made from the request"],
  policy_changed: [409, "Someone else has saved the policy"],
  last_admin: [409, "The last admin must stay"],
  log_contradicted: [409, "The log contradicts a checkpoint"],
  other_key: [409, "The log is signed with another key"],
  cannot_sign: [409, "The checkpoint's files cannot be used"],
  invalid_link: [410, "The link no longer works"],
  too_large: [413, "The body is too large"],
  idempotency_mismatch: [422, "The idempotency key was used with another body"],
  edit_blocked: [422, "The edit may not run"],
  edit_not_acknowledged: [422, "A person has edited the request"],
  rate_limited: [429, "Too many calls"],
  throttled: [429, "Too many attempts"],
  internal: [500, "Holdpoint has a fault"],
  unusable_database: [503, "The database cannot be opened"],
  unavailable: [503, "Holdpoint cannot store anything right now"],
} as const;

export type ProblemCode = keyof typeof PROBLEMS;

/** One fault of an input. `pointer` is a JSON Pointer; a file's faults also have their line. */
export interface FieldError {
  pointer: string;
  detail: string;
  line?: number;
}

export interface ProblemExtras {
  errors?: FieldError[];
  retryAfterSeconds?: number;
  decidedBy?: string;
  /** The id of the request that an Idempotency-Key belongs to. */
  request?: string;
  /** Why an edit is blocked. */
  cause?: Cause;
}

export interface ProblemData extends ProblemExtras {
  code: ProblemCode;
  status: number;
  title: string;
  detail: string;
}

/** An expected refusal: a stable code for programs, and a message that names the cause for people. */
export class Problem extends Error {
  constructor(
    readonly code: ProblemCode,
    detail: string,
    readonly extras: ProblemExtras = {},
  ) {
    super(detail);
  }

  toJSON(): ProblemData {
    const [status, title] = PROBLEMS[this.code];
    return { code: this.code, status, title, detail: this.message, ...this.extras };
  }
}

/** A result or a refusal as plain data, since a class does not cross a thread. */
export type Packed = { value: unknown } | { problem: ProblemData };

export async function pack(work: () => unknown): Promise<Packed> {
  try {
    return { value: await work() };
  } catch (error) {
    if (error instanceof Problem) return { problem: error.toJSON() };
    throw error;
  }
}

/** Gives the value, or throws the refusal. */
export function unpack(packed: Packed): unknown {
  if ("value" in packed) return packed.value;
  const { code, detail, errors } = packed.problem;
  throw new Problem(code, detail, { errors });
}

/** What the caller is told of an error. One that is not the caller's doing is also reported. */
export function problemOf(error: unknown, report: (error: unknown) => void): Problem {
  const problem =
    error instanceof Problem ? error : new Problem("internal", "Holdpoint has a fault; its log has the details.");
  if (PROBLEMS[problem.code][0] >= 500) report(error);
  return problem;
}
