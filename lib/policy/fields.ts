import { z } from "zod";
import { Invalid } from "@/lib/calls/invalid";
import { shorten } from "@/lib/model/json";
import { SPANS } from "@/lib/model/time";
import { didYouMean } from "./suggest";

// The kinds of value that a policy's keys take, each with a message that says what to write. Where Zod cannot tell
// how one is written, its `meta` does, for the JSON Schema.

const DURATION = new RegExp(`^([0-9]+(?:\\.[0-9]+)?)(${Object.keys(SPANS).join("|")})$`);
const NAME = /^[!-~](?:[ -~]{0,126}[!-~])?$/;
const WRITTEN_NAME = { type: "string", pattern: NAME.source };

/** Each kind that `orOff` has made, with the kind that it stands for when it is not off. */
export const SWITCHABLE = new WeakMap<object, z.ZodType>();

/** A duration, or one of the words, in JSON Schema. */
export function writtenDuration(...words: string[]): z.GlobalMeta {
  const duration = { type: "string", pattern: DURATION.source };
  return words.length === 0 ? duration : { anyOf: [duration, { enum: words }] };
}

/** One text or a list of them, in JSON Schema. */
export function oneOrMore(item: object = { type: "string" }): z.GlobalMeta {
  return { anyOf: [item, { type: "array", items: item, minItems: 1 }] };
}

function expecting(what: string): { error: (issue: { input?: unknown }) => string } {
  return { error: ({ input }) => `${input === undefined ? "is required, and " : ""}must be ${what}` };
}

/** A transform whose function throws `Invalid`. */
export function reading<Input, Output>(
  read: (input: Input) => Output,
): (input: Input, context: z.RefinementCtx) => Output {
  return (input, context) => {
    try {
      return read(input);
    } catch (error) {
      // A RangeError is a condition or schema that is nested too deeply to compile.
      if (!(error instanceof Invalid || error instanceof RangeError)) throw error;
      context.addIssue({
        code: "custom",
        message: error.message,
        path: error instanceof Invalid ? [...error.path] : [],
      });
      return z.NEVER;
    }
  };
}

/** Keys and their values. */
export function section<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape);
  const unknown = z.unknown().superRefine((_value, context) => context.addIssue({ code: "custom", params: { known } }));
  return z
    .object(shape, expecting(`a mapping with keys such as ${known.slice(0, 3).join(", ")}`))
    .catchall(unknown) as never;
}

/** The cause of an issue that one of these kinds has raised. */
export function causeOf(issue: z.core.$ZodIssue): string {
  if (issue.code !== "custom" || !issue.params) return issue.message;
  const { known } = issue.params;
  const key = String(issue.path.at(-1));
  return `is not a known key${didYouMean(key, known) || `; there are ${known.join(", ")}`}`;
}

export const text = z.string(expecting("text; put a number or anything with special characters in quotes"));
export const flag = z.boolean(expecting("true or false"));
export const mapping = z.record(z.string(), z.unknown(), expecting("a mapping of names to their settings"));
export const list = z.array(z.unknown(), expecting('a list, with "- " before each item'));

export function choice<const Value extends string>(values: Value[]): z.ZodType<Value> {
  const wanted = `must be ${values.join(" or ")}`;
  return z.enum(values, {
    error: ({ input }) => {
      if (typeof input !== "string") return input === undefined ? `is required, and ${wanted}` : wanted;
      const word = JSON.stringify(shorten(input, 80));
      return `${wanted}, not ${word}${didYouMean(input, values)}`;
    },
  });
}

export function count(max: number, min = 1): z.ZodType<number> {
  const wanted = expecting(`a whole number from ${min} to ${max}`);
  return z
    .bigint(wanted)
    .min(BigInt(min), wanted)
    .max(BigInt(max), wanted)
    .transform(Number)
    .meta({ type: "integer", minimum: min, maximum: max });
}

/** A number of 0 or more, whole or not. */
export const amount = z
  .unknown()
  .meta({ type: "number", minimum: 0 })
  .transform(
    reading((value) => {
      const number = typeof value === "number" || typeof value === "bigint" ? Number(value) : Number.NaN;
      if (Number.isFinite(number) && number >= 0) return number;
      const missing = value === undefined ? "is required, and " : "";
      throw new Invalid(`${missing}must be a number of 0 or more, without quotes, commas or a unit`);
    }),
  );

/** The word `off`, which stands for the given value, or else a value of the given kind. */
export function orOff<Value, Off>(kind: z.ZodType<Value>, off: Off): z.ZodType<Value | Off> {
  const written = z.unknown();
  SWITCHABLE.set(written, kind);
  return written.transform((value, context) => {
    if (value === "off") return off;
    const result = kind.safeParse(value);
    for (const issue of result.error?.issues ?? []) {
      const message = `${causeOf(issue)}${issue.path.length === 0 ? ", or off" : ""}`;
      context.addIssue({ code: "custom", message, path: issue.path });
    }
    return result.success ? result.data : z.NEVER;
  });
}

export const timezone = text.transform(
  reading((zone) => {
    if (isTimezone(zone)) return zone;
    const hint = didYouMean(shorten(zone, 80), Intl.supportedValuesOf("timeZone"));
    throw new Invalid(`must be UTC or an IANA time zone such as Europe/Berlin${hint}`);
  }),
);

/** Intl also takes offsets, and abbreviations that mislead: to it, BST is Bangladesh. */
function isTimezone(zone: string): boolean {
  if (!/^(UTC$|GMT$|[a-z]{4}|[a-z]+\/)/i.test(zone)) return false;
  try {
    new Intl.DateTimeFormat("en-US", { timeZone: zone });
    return true;
  } catch {
    return false;
  }
}

function toMs(value: unknown): number {
  const [, digits, unit = ""] = DURATION.exec(typeof value === "string" ? value : "") ?? [];
  return Math.round(Number(digits) * (SPANS[unit] ?? Number.NaN));
}

export function readDuration(value: unknown, max: string, alternative = ""): number {
  const ms = toMs(value);
  if (Number.isNaN(ms)) throw new Invalid(`must be a duration such as 500ms, 30s, 5m, 1h or 2d${alternative}`);
  if (ms < 1 || ms > toMs(max)) throw new Invalid(`must be between 1ms and ${max}${alternative}`);
  return ms;
}

/** In milliseconds. */
export function duration(max: string): z.ZodType<number> {
  return z
    .unknown()
    .meta(writtenDuration())
    .transform(reading((value) => readDuration(value, max)));
}

/** In milliseconds; Infinity for `never`. */
export const expiry = z
  .unknown()
  .meta(writtenDuration("never"))
  .transform(reading((value) => (value === "never" ? Infinity : readDuration(value, "3650d", ", or never"))));

/** How long something is kept, in milliseconds; Infinity for `forever`. "Never" could be read both ways. */
export const keep = z
  .unknown()
  .meta(writtenDuration("forever"))
  .transform(reading((value) => (value === "forever" ? Infinity : readDuration(value, "36500d", ", or forever"))));

/** A JSON Schema for a payload, a result or an output, which its own compiler checks. */
export const embeddedSchema = z.unknown().meta({ type: "object" });

/** The names that a request can carry, so that any other could never match. */
export function readName(value: unknown, path: PropertyKey[] = []): string {
  if (typeof value === "string" && NAME.test(value)) return value;
  throw new Invalid("must be text of 1 to 128 printable ASCII characters, with no space at either end", path);
}

export const name = text.meta(WRITTEN_NAME).transform(reading((value) => readName(value)));

/** One name pattern or a list of them, in lower case. */
export const patterns = z
  .unknown()
  .meta(oneOrMore(WRITTEN_NAME))
  .transform(
    reading((value) => {
      const names = Array.isArray(value) ? value.map((item, index) => readName(item, [index])) : [readName(value)];
      if (names.length === 0) throw new Invalid("must not be an empty list, which would match nothing");
      return names.map((pattern) => pattern.toLowerCase());
    }),
  );
