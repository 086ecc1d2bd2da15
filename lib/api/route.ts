import * as z from "zod";
import { invalidInput } from "@/lib/model/input";
import type { Exact, JsonText } from "@/lib/model/json";
import type { Actor } from "@/lib/model/types/identity";
import { readFields } from "@/lib/records/bodies";
import type { Gate } from "@/lib/records/gate";
import type { Caller } from "@/lib/records/requests/answer";

export const API_ROOT = "/api/v1";

/** 55 seconds stay under the minute after which many clients and proxies give up. */
export const waitQuery = z.strictObject({
  wait: z.coerce
    .number("must be a number of seconds")
    .min(0)
    .max(55)
    .default(0)
    .describe("Seconds to wait for the request to end, or to become the agent's to claim."),
});

/** For a route that does not even take `wait`. */
export const NO_QUERY = z.strictObject({});

/** One call of the API, with its caller identified. */
export interface Asked {
  gate: Gate;
  actor: Actor;
  /** The request's id or the run's name in the path. */
  id: string;
  query: Record<string, string>;
  body: string;
  idempotencyKey: string | undefined;
  caller: Caller;
}

/** A `view` is masked for a person, and then rendered. The other replies are sent as they are. */
export type Reply =
  { view: object } | { status: number; json: string } | { type: string; stream: AsyncIterable<string> };

/** What the server routes by, and what the OpenAPI document is made from. */
export interface Route {
  method: "GET" | "POST" | "PUT";
  path: string;
  name: string;
  summary: string;
  /** The schemas that the operation validates with. A route without `query` takes only `wait`. */
  query?: z.ZodObject;
  body?: z.ZodType;
  answers:
    | "request"
    | "requests"
    | "decisions"
    | "entries"
    | "export"
    | "erasure"
    | "revealed"
    | "runErasure"
    | "erasurePreview"
    | "searchErasure"
    | "progress"
    | "finished"
    | "run"
    | "runs"
    | "summary"
    | "grant"
    | "grants"
    | "jobs"
    | "usage"
    | "csv"
    | "findings";
  /** It records a request, and checks the key again under the lock. */
  submits?: true;
  handle(asked: Asked): Promise<Reply>;
}

/** A body's fields, with the one that the path gives. */
export async function fieldsOf<Name extends string>(
  { gate, body, id }: Asked,
  name: Name,
): Promise<Record<Name, string> & Record<string, Exact | JsonText>> {
  const fields = body === "" ? {} : await readFields(gate, body);
  if (name in fields) throw invalidInput([{ pointer: `/${name}`, detail: "is not a known field" }]);
  return { ...fields, [name]: id } as Record<Name, string>;
}
