import * as z from "zod";
import {
  type Exact,
  ExactNumber,
  type ExactObject,
  JsonText,
  MAX_BODY_BYTES,
  parseExact,
  pointerTo,
  shorten,
  stringifyExact,
} from "./json";
import { findOwnCredential } from "./own-credentials";
import { type FieldError, Problem } from "./problem";

function errorsOf(issue: z.core.$ZodIssue): FieldError[] {
  if (issue.code !== "unrecognized_keys") return [{ pointer: pointerTo(issue.path), detail: issue.message }];
  return issue.keys
    .slice(0, 10)
    .map((key) => ({ pointer: shorten(pointerTo([...issue.path, key]), 100), detail: "is not a known field" }));
}

const wording: z.core.$ZodErrorMap = (issue) => {
  if (issue.input === undefined) return "is required";
  if (issue.code === "invalid_type")
    return issue.expected === "int" ? "must be a whole number" : `must be of type ${issue.expected}`;
  if (issue.code === "invalid_value")
    return `must be ${issue.values.map((value) => JSON.stringify(value)).join(" or ")}`;
  const unit = issue.origin === "string" ? " characters" : "";
  if (issue.code === "too_small") return `must be at least ${issue.minimum}${unit}`;
  return issue.code === "too_big" ? `must be at most ${issue.maximum}${unit}` : undefined;
};

export function invalidInput(errors: FieldError[]): Problem {
  const detail = errors.map((error) => `${error.pointer.slice(1) || "The input"} ${error.detail}`).join("; ");
  return new Problem("invalid_input", `${detail}.`, { errors });
}

/** Refuses with `invalid_input`, naming each field that is wrong. */
export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (parsed.success) return parsed.data;
  // Our wording slows zod down, so it is only for input that has failed.
  throw invalidInput((schema.safeParse(input, { error: wording }).error ?? parsed.error).issues.flatMap(errorsOf));
}

/** The fields of a JSON body, each with its exact value. */
export function parseBody(text: string): Record<string, Exact> {
  const body = parseExact(text);
  if (!(body instanceof Map)) throw new Problem("invalid_input", "The body must be a JSON object.");
  return Object.fromEntries(body);
}

export const exactObject = z
  .custom<ExactObject>((value) => value instanceof Map, "must be a JSON object")
  .meta({ type: "object" });

/** A payload that a person has written. */
export function parsePayload(text: string): ExactObject {
  if (Buffer.byteLength(text) > MAX_BODY_BYTES) throw new Problem("too_large", "The payload is larger than 4 MiB.");
  return parseInput(z.object({ payload: exactObject }), { payload: parseExact(text) }).payload;
}

export const digestToApprove = "is required to approve: send the digest of the request that you were shown";

/** For the fields of a body that may be large, and then come as text. */
export const exactValue = z.custom<Exact | JsonText>();
export const objectOrText = z
  .custom<ExactObject | JsonText>(
    (value) => value instanceof Map || (value instanceof JsonText && value.json.startsWith("{")),
    "must be a JSON object",
  )
  .meta({ type: "object" });

/** A name is stored as it is, and some go into the audit chain for good. */
const name = z
  .string()
  .refine((text) => findOwnCredential(text) === undefined, "must not hold one of Holdpoint's keys or tokens");

/** Names end up in indexes, logs and file names of every kind, so they are plain. */
export function printable(max: number): z.ZodString {
  const pattern = new RegExp(`^[!-~](?:[ -~]{0,${max - 2}}[!-~])?$`);
  return name.regex(pattern, `must be 1 to ${max} printable ASCII characters, with no space at either end`);
}

export const actionName = printable(128);
export const runName = printable(200);
export const claimToken = printable(200);
export const note = z.string().trim().max(10_000).nullish();

export const agentName = z
  .string()
  .regex(
    /^[A-Za-z0-9][\w.-]{0,63}$/,
    "must be 1 to 64 letters, digits, dots, dashes or underscores, and begin with a letter or digit",
  );

export const email = z.string().trim().toLowerCase().max(254).regex(z.regexes.html5Email, "must be an e-mail address");

export const role = z.enum(["admin", "reviewer", "auditor"]);
export const password = z.string().min(10).max(1024);

export function pageSize(fallback: number, max: number): z.ZodDefault<z.ZodCoercedNumber> {
  return z.coerce.number().int().min(1).max(max).default(fallback);
}

export const cursor = z
  .string()
  .regex(/^\d{1,15}$/, "must be the `next` of an earlier page")
  .transform(Number)
  .optional();

/** The `cursor` that follows the first `shown` of the rows found. Null if those are all, so look for one row more. */
export function nextCursor(found: { seq: number }[], shown: number): string | null {
  return found.length > shown ? String(found[shown - 1]?.seq) : null;
}

/** A name that an agent's author chose, in any script. */
export const label = name.regex(
  /^[^\p{Cc}\p{Cs}]{1,200}$/u,
  "must be 1 to 200 characters, none of them a control character",
);

export const runOf = z.strictObject({ run: runName, agent: agentName.optional() });

/** For a field of a body whose digits do not matter: makes it what `JSON.parse` would have given. */
export function plain(value: unknown): unknown {
  if (value instanceof JsonText) return JSON.parse(value.json);
  return value instanceof Map || value instanceof ExactNumber ? JSON.parse(stringifyExact(value)) : value;
}

/** Left out, or null, by a caller that has not looked. */
export const attemptsShown = z
  .preprocess(plain, z.int().min(0).nullish())
  .transform((attempts) => attempts ?? undefined)
  .optional()
  .describe("The request's `attempts` as it was shown. Another number gives 409.");
