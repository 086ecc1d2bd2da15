import type { JsonText } from "./request";

export interface Credential {
  /** What people read in its place, such as `[masked GitHub token #3f9a1c]`. */
  mask: string;
  value: string;
}

export interface Revealed {
  /** At most 500, in the order in which they were stored. */
  credentials: Credential[];
  /** There are more. Only an exact export has them all. */
  more: boolean;
}

export interface RevealedRequest extends Revealed {
  /** The payload with its credentials, to start an edit from. */
  payload: JsonText;
}
