import type { ProblemData } from "@/lib/model/problem";
import type { AuditFilter, AuditPage, ExportedEntry, Verification } from "@/lib/model/types/audit";
import type { Channels, TestResult } from "@/lib/model/types/channel";
import type { SignedLog } from "@/lib/model/types/checkpoint";
import type { Revealed, RevealedRequest } from "@/lib/model/types/credential";
import type { DecisionInput, Decisions, DecisionsInput, EditPreview, Group } from "@/lib/model/types/decision";
import type { Erasure, ErasurePreview, RunErasure, SearchErasure } from "@/lib/model/types/erasure";
import type { GrantDraft, GrantOffer, GrantView } from "@/lib/model/types/grant";
import type { Calibration } from "@/lib/model/types/guard";
import type { AgentPage, AgentView, LinkView, TokenView, UserActor, UserView } from "@/lib/model/types/identity";
import type { JobPage } from "@/lib/model/types/job";
import type {
  Applied,
  Confirmations,
  Draft,
  DraftCheck,
  Merge,
  PolicyPreview,
  PolicyVersion,
  PolicyView,
  Replay,
  SuggestedRule,
  Suggestions,
  Trial,
  TrialResult,
} from "@/lib/model/types/policy";
import type {
  AttentionGroup,
  Inbox,
  InboxFilter,
  Overview,
  Page,
  RequestView,
  Review,
} from "@/lib/model/types/request";
import type { RunSummary, RunView, StoppedRun } from "@/lib/model/types/run";
import type { Admission, Claims, Provider } from "@/lib/model/types/sign-in";
import type { Usage, UsageQuery, UsageTable } from "@/lib/model/types/usage";

/** Errors cross to the pages as data, because their bundle has its own copy of every class. */
export type Answer<Value> = { ok: true; value: Value } | { ok: false; problem: ProblemData };

type Open<Input, Value> = (input: Input) => Promise<Answer<Value>>;
type Signed<Input, Value> = (actor: UserActor, input: Input) => Promise<Answer<Value>>;
type Asked<Value> = (actor: UserActor) => Promise<Answer<Value>>;

type RunName = { agent: string; run: string };
/** What the page showed. If one of these values has changed since, the answer is `stale_view`. */
type AsShown<Values> = { shown: Values };
type RequestAsShown = { id: string } & AsShown<Pick<RequestView, "attempts">>;
type PersonAsShown = { email: string } & AsShown<Pick<UserView, "role" | "state">>;
type StopAsShown = RunName & AsShown<Pick<RunView, "stopEntry" | "closable">>;
type KeyAsShown = { name: string } & AsShown<Pick<AgentView, "prefix">>;
/** A field that is left out stays as it is; an empty `scope` or `when` lifts that part. */
type Confinement = { name: string; scope?: string[]; when?: string; dryRun?: boolean };

/** What pages can do. Each operation checks its own input and permission. */
export interface Operations {
  signIn: Open<{ email: string; password: string; source?: string }, { session: string }>;
  /** Only for claims that a code flow has just brought. */
  signInByProvider: Open<Claims, Admission>;
  signOut: Open<{ session: string }, null>;
  /** Null once the session has ended or its person is revoked. Ask on every request. */
  identifySession: Open<{ session: string }, UserActor | null>;
  inspectLink: Open<{ token: string }, LinkView>;
  /** Uses the link up. `email` is for a setup link only. */
  redeemLink: Open<{ token: string; email?: string; password: string }, { email: string }>;

  getOverview: Asked<Overview>;
  listInbox: Signed<InboxFilter & { limit?: number }, Inbox>;
  /** `limit` is 50 unless given, and at most 200. */
  listGroup: Signed<{ agent: string; action: string; mine?: boolean; cursor?: string; limit?: number }, Group>;
  reviewRequest: Signed<{ id: string }, Review>;
  /**
   * After an approval the status is still `pending_approval` if others must approve too. Fails with `not_approver`
   * (403), `already_approved` (409), or `edit_blocked` (422, with `cause`), which leaves the request as it was.
   */
  decideRequest: Signed<DecisionInput, RequestView>;
  /** `payload` is JSON text. Text that is no JSON object fails with `invalid_json`, `invalid_input` or the like. */
  previewEdit: Signed<{ id: string; digest: string; payload: string }, EditPreview>;
  /** Both are audited. Every other answer has masks in place of credentials. */
  revealRequest: Signed<{ id: string; digest?: string }, RevealedRequest>;
  revealRun: Signed<RunName, Revealed>;
  decideRequests: Signed<DecisionsInput, Decisions>;
  cancelRequest: Signed<RequestAsShown, RequestView>;

  offerGrant: Signed<{ request: string }, GrantOffer>;
  addGrant: Signed<GrantDraft, GrantView>;
  listGrants: Signed<{ show?: "open" | "all"; cursor?: string }, Page<GrantView>>;
  getGrant: Signed<{ id: string }, GrantView>;
  revokeGrant: Signed<{ id: string }, GrantView>;

  eraseRequest: Signed<RequestAsShown & { confirm: true; run?: boolean }, Erasure>;
  eraseRun: Signed<RunName & { confirm: true } & AsShown<Pick<RunView["usage"], "steps">>, RunErasure>;
  previewErasure: Signed<AuditFilter, ErasurePreview>;
  eraseSearch: Signed<AuditFilter & { digest: string }, SearchErasure>;

  listAttention: Asked<AttentionGroup[]>;
  resolveRequest: Signed<
    { id: string; resolution: "ran" | "did_not_run" | "retry"; attempts: number; note?: string },
    RequestView
  >;
  /** `skipped` counts requests that were settled without running, because an equal one runs or has run. */
  retryGroup: Signed<
    { connector: string; fault: string; upTo: number } & AsShown<{
      group: Pick<AttentionGroup, "count" | "lastEntry">;
    }>,
    { retried: number; skipped: number }
  >;
  /** One agent, or everything. Reviewers may pause; only admins resume. */
  setPaused: Signed<
    { agent?: string } & ({ paused: true } | ({ paused: false } & AsShown<{ pauseEntry: number }>)),
    { paused: boolean }
  >;

  listRuns: Signed<{ agent?: string; cursor?: string; limit?: number }, Page<RunSummary>>;
  getRun: Signed<RunName & { cursor?: string; limit?: number }, RunView>;
  exportRun: Signed<RunName, AsyncIterable<string>>;
  listStoppedRuns: Asked<StoppedRun[]>;
  resumeRun: Signed<StopAsShown & { note?: string }, RunSummary>;
  /** Leaves it stopped, cancels its waiting requests, and takes it off Needs attention. */
  closeRun: Signed<StopAsShown, RunSummary>;
  /** `upTo` is the `entry` of the last open finding that was shown. */
  dismissFindings: Signed<RunName & { upTo: number; note?: string }, RunSummary>;

  inspectJobs: Signed<{ q?: string; cursor?: string }, JobPage>;
  renewPingUrl: Signed<{ name: string } & AsShown<{ pingUrl: string | null }>, { pingUrl: string | null }>;

  getUsage: Signed<UsageQuery, Usage>;
  exportUsage: Signed<UsageQuery & { table: UsageTable }, AsyncIterable<string>>;

  showPolicy: Signed<{ version?: number }, PolicyView>;
  listPolicies: Signed<{ cursor?: string; limit?: number }, Page<PolicyVersion>>;
  checkDraft: Signed<Draft, DraftCheck>;
  tryCall: Signed<Draft & Trial, TrialResult>;
  previewDraft: Signed<Draft, PolicyPreview>;
  mergeDraft: Signed<{ text: string; baseText: string; currentText: string }, Merge>;
  replayDraft: Signed<Draft, Replay>;
  suggestRules: Signed<Draft, Suggestions>;
  addRule: Signed<{ text: string; rule: SuggestedRule }, { text: string }>;
  /** Both answer `policy_changed` unless `base` is the version in force. */
  applyPolicy: Signed<Required<Draft> & Confirmations, Applied>;
  rollBackPolicy: Signed<{ version: number; base: number } & Confirmations, Applied>;

  listChannels: Asked<Channels>;
  testChannel: Signed<{ name: string }, TestResult>;

  /** Newest first. */
  listAudit: Signed<AuditFilter & { cursor?: string; limit?: number }, AuditPage>;
  /** Oldest first. Of the contents it carries notes and details. */
  getHistory: Signed<{ id: string }, ExportedEntry[]>;
  exportAudit: Signed<AuditFilter & { format: "jsonl" | "csv"; exact?: boolean }, AsyncIterable<string>>;
  verifyAudit: Asked<Verification>;
  makeCheckpoint: Asked<SignedLog>;

  findAgents: Signed<{ search?: string; cursor?: string }, AgentPage>;
  listAgentNames: Asked<string[]>;
  /** `expires` and `overlap` are durations such as `90d`. */
  addAgent: Signed<Confinement & { expires?: string }, { name: string; key: string }>;
  changeAgent: Signed<Confinement & AsShown<Required<Omit<Confinement, "name">>>, { name: string }>;
  rotateKey: Signed<
    KeyAsShown & { overlap?: string; expires?: string },
    { name: string; key: string; olderKeysEndAt: string }
  >;
  calibrateAgent: Signed<{ name: string }, Calibration>;
  revokeAgent: Signed<KeyAsShown, { name: string; ended: number }>;

  getAccount: Asked<{ hasPassword: boolean }>;
  /** `session` is the one that stays. */
  changePassword: Signed<{ current: string; password: string; session: string }, null>;

  listUsers: Asked<UserView[]>;
  addUser: Signed<{ email: string; role: string }, { email: string; link?: string }>;
  changeRole: Signed<PersonAsShown & { role: string }, { email: string }>;
  resetPassword: Signed<PersonAsShown, { email: string; link?: string }>;
  revokeUser: Signed<PersonAsShown, { email: string }>;
  listTokens: Asked<TokenView[]>;
  addToken: Signed<PersonAsShown, { id: string; token: string }>;
  revokeToken: Signed<{ id: string }, { id: string }>;
}

/** `changed` may concern what waits for people. `activity` is routine, and matters only to a page that follows it. */
export type PageUpdate = "changed" | "activity";

export interface Handle {
  operations: Operations;
  /** The address for links and examples, without a slash at the end. */
  publicUrl: string;
  /** Whether `HOLDPOINT_URL` names it. Pages then work at no other address. */
  publicUrlIsSet: boolean;
  /** True in a clone or a project, where the commands are not on the PATH. */
  commandsNeedNpx: boolean;
  /** Encrypts the session cookie; the same on every node. */
  cookieSecret: string;
  /** The ways in which people sign in. The provider has a secret, so only its `name` may reach a browser. */
  passwords: boolean;
  provider?: Provider;
  /** Writes to the server's log. */
  warn(facts: object, message: string): void;
  /** Calls back after anything has been recorded, on any node. Returns the way to stop. */
  watch(listener: (update: PageUpdate) => void): () => void;
  /** Aborted when the server begins to shut down; open streams must end then. */
  stopping: AbortSignal;
  /** Only in the demo: the line above every page that labels its sample data, and the account that its link signs in. */
  demo?: { notice: string; email: string; password: string };
}

const HANDLE = Symbol.for("holdpoint.handle");
const slots = globalThis as { [HANDLE]?: Handle };

export function publishHandle(handle: Handle): void {
  slots[HANDLE] = handle;
}

/** The running server, for pages and server actions. */
export function holdpoint(): Handle {
  const handle = slots[HANDLE];
  if (!handle) throw new Error("The pages run only inside `holdpoint serve`.");
  return handle;
}
