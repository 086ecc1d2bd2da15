/** A match with the text around it. */
export interface Excerpt {
  before: string;
  match: string;
  after: string;
}

/** What tells the entries of a search apart. */
export interface SearchExcerpts {
  /** By the request's id, as in a `RequestSummary`: the start of its latest payload. */
  payloadStarts: Record<string, string>;
  /** By `seq`, for the entries that came before an edit: the start of the payload as it was then. */
  earlierPayloadStarts: Record<number, string>;
  /** By `seq`, for the entries that have the words themselves: the name of the content, and the place in it. */
  matches: Record<number, Excerpt & { content: string }>;
}
