/**
 * The outbound call as a person sees and approves it. It never holds a credential: `${secret.NAME}` stays a
 * reference, and one typed into the policy is masked.
 */
export type Call = HttpCall | MailCall | McpCall;

export interface HttpCall {
  type: "http";
  connector: string;
  method: string;
  url: string;
  headers: Record<string, string>;
  /** The exact text that is sent. */
  body: string | null;
}

export interface MailCall {
  type: "smtp";
  connector: string;
  server: string;
  from: string;
  to: string[];
  cc: string[];
  bcc: string[];
  replyTo: string[];
  /** Every envelope address once, parsed and in lower case. */
  recipients: string[];
  subject: string;
  body: string;
  html: string | null;
}

export interface McpCall {
  type: "mcp";
  connector: string;
  /** The upstream's URL or command line. */
  server: string;
  /** As the upstream spells it. */
  tool: string;
  /** The exact JSON text that is sent. */
  arguments: string;
  /** What the upstream claimed about the tool at submission, as JSON text. It is shown, and never trusted. */
  annotations: string | null;
}

/** Which of an upstream's tools a call is for. */
export interface ToolIdentity {
  name: string;
  annotations: string | null;
}

/** A tool as an upstream lists it. The texts are exact JSON, free of secrets. */
export interface UpstreamTool extends ToolIdentity {
  inputSchema: string;
  definition: string;
}

/** A member of an upstream's list that agents are not offered. */
export interface LeftOutTool {
  name: string | null;
  reason: string;
}

export interface ToolCatalog {
  tools: UpstreamTool[];
  leftOut: LeftOutTool[];
}

export interface Listing {
  /** The last list that the upstream gave; null if it has never given one. */
  tools: UpstreamTool[] | null;
  leftOut?: LeftOutTool[];
  /** Why it is down, if it is. */
  fault: string | null;
}

/** Where calls go, as the policy has it. Its strings may hold `${secret.NAME}`. */
export type Connector = HttpConnector | SmtpConnector | McpConnector;

interface ConnectorBase {
  name: string;
  timeoutMs: number;
  /** Calls in flight at once, per node. */
  concurrency: number;
}

export interface HttpConnector extends ConnectorBase {
  type: "http";
  baseUrl: string;
  headers: Record<string, string>;
  /** Credentials that end the query of every call. */
  query?: Record<string, string>;
  /** The parameters, each `name=value`, with which its actions' calls spell out a credential. */
  callCredentials?: string[];
  encoding: "json" | "form";
  /** For a channel or a heartbeat, whose `baseUrl` is called as it is written. `topicInBody` is ntfy's JSON form. */
  endpoint?: { signingSecret?: string; topicInBody?: boolean };
}

export interface SmtpConnector extends ConnectorBase {
  type: "smtp";
  url: string;
  from: string;
}

export type McpConnector = CommandConnector | McpHttpConnector;

export interface CommandConnector extends ConnectorBase {
  type: "mcp";
  command: string[];
  env: Record<string, string>;
}

export interface McpHttpConnector extends ConnectorBase {
  type: "mcp";
  url: string;
  headers: Record<string, string>;
}

/**
 * `partial` is a mail that only some recipients' servers took; those after it are the classes of error. After
 * `no_answer` and `unclear_answer` a write may have run, but only after the first can asking again help.
 */
export type OutcomeKind =
  "success" | "partial" | "passing" | "needs_person" | "agents_business" | "no_answer" | "unclear_answer";

export interface AnswerHead {
  status: number;
  /** By their name in lower case. */
  headers: Record<string, string | string[] | undefined>;
}

/** What came of sending a call once. Every text in it but `head` is already free of secrets. */
export interface Outcome {
  kind: OutcomeKind;
  /** A short, stable name that equal faults share, such as `http_401`, `smtp_550` or `missing_secret`. */
  fault: string | null;
  /** One sentence for a person, at most 500 characters. */
  detail: string;
  /** The target's answer as exact JSON text, if there was one. */
  result: string | null;
  /** Of an HTTP answer or a tool's result, for `refusedWhen` and `retryWhen`. It is never stored. */
  head?: AnswerHead;
  retryAfterMs?: number;
}
