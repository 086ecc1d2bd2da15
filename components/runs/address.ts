import { withQuery } from "@/components/shared/inputs";

export interface RunName {
  agent: string;
  run: string;
}

/** A run's name can be `..` or hold a slash, so it goes in the query. `step` is a number or a request's id. */
export function runHref({ agent, run }: RunName, place: { cursor?: string; step?: string } = {}): string {
  return withQuery("/runs", { agent, run, ...place });
}

export function runNameIn(query: URLSearchParams): RunName {
  return { agent: query.get("agent") ?? "", run: query.get("run") ?? "" };
}
