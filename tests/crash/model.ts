export const MINUTE = 60_000;
export const EXPIRY = 60 * MINUTE;
export const REPORT_WITHIN = 20 * MINUTE;
export const ATTEMPTS = 2;
export const GRANT = { ms: 20 * MINUTE, uses: 2 };
export const LARGE = 1000;
export const FORBIDDEN = 666;
export const PEOPLE = ["finance", "controller", "reviewer", "boss"].map((name) => `${name}@example.com`);
const LEASE = 10_000;

const isWaiting = ({ status }) => status === "pending_approval" || status === "approved";
const admits = (need, person) => need?.approvers?.includes(person) ?? true;

/**
 * What the documentation says, with nothing of the product in it. The actions are `pay`, the idempotent `put`, and
 * `own`, which the agent runs. A policy is an effect for each, the `path` that calls go to, and who must approve a
 * `large` amount. A grant frees every field.
 */
export class Model {
  now = Date.UTC(2027, 0, 1);
  policy = { pay: "hold", put: "allow", own: "hold", path: "v1", large: { approvals: 2 } };
  paused = false;
  deciders = new Set(PEOPLE);
  requests = [];
  grants = [];
  /** What the target must have received. */
  calls = [];

  submit(action, amount) {
    const request = { n: this.requests.length, action, amount, path: this.#pathOf(action), tries: 0, version: 0 };
    this.requests.push(Object.assign(request, { yeses: [], createdAt: this.now, expiresAt: this.now + EXPIRY }));
    const { effect } = this.paused ? { effect: "block" } : this.#verdict(request);
    const grant = effect === "hold" && this.#openGrants(request).find((open) => this.#covers(open, request));
    if (grant) grant.used++;
    const status = grant ? "approved" : { allow: "approved", hold: "pending_approval", block: "blocked" }[effect];
    return Object.assign(request, { status, grant });
  }

  /**
   * `version` counts the changes of the call that the person has seen, and another `amount` is an edit. Each of these
   * returns whether it worked.
   */
  approve(request, person, version, amount = request.amount) {
    if (!this.deciders.has(person) || request.status !== "pending_approval") return false;
    if (!this.#mayGoOn(request) || version !== request.version) return false;
    if (amount !== request.amount) {
      const mayEdit = admits(this.#verdict(request).need, person) && !request.started;
      if (!mayEdit || this.#verdict({ ...request, amount }).effect === "block") return false;
      Object.assign(request, { amount, edited: true, yeses: [], version: version + 1 });
      if (!this.#awaits(request, person)) return true;
    } else if (!this.#awaits(request, person)) return false;
    request.yeses.push(person);
    request.approvedVersion = request.version;
    if (this.#isMet(request)) Object.assign(request, { status: "approved", byPerson: true });
    return true;
  }

  reject(request, person) {
    if (!this.deciders.has(person) || request.status !== "pending_approval" || this.#expires(request)) return false;
    this.#end(request, "rejected");
    return true;
  }

  cancel(request) {
    if (!isWaiting(request)) return request.status === "cancelled";
    this.#end(request, "cancelled");
    return true;
  }

  claim(request, token, knowsEdits) {
    if (request.action !== "own" || (request.edited && !knowsEdits)) return false;
    if (request.status === "executing") return request.token === token;
    if (request.status !== "approved" || !this.#mayStart(request) || this.paused) return false;
    Object.assign(request, { status: "executing", started: true, token, leaseUntil: this.now + REPORT_WITHIN });
    return true;
  }

  report(request, token) {
    if (request.token !== token) return false;
    request.status = "completed";
    return true;
  }

  retry(request, person) {
    if (!this.deciders.has(person)) return false;
    if (request.action === "own" || !["failed", "outcome_unknown"].includes(request.status)) return false;
    const yeses = [...(request.mayHaveRun && request.action === "pay" ? [] : request.yeses), person];
    const expiresAt = this.now + request.expiresAt - request.createdAt;
    Object.assign(request, { status: "approved", byPerson: true, yeses, tries: 0, expiresAt });
    return true;
  }

  allowSimilar(request, person) {
    const { action, path, byPerson, status, version, approvedVersion } = request;
    const { effect, need } = this.#verdict(request);
    if (!this.deciders.has(person) || !byPerson || approvedVersion !== version || status === "cancelled") return false;
    if (effect === "block" || need || path !== this.#pathOf(action)) return false;
    if (this.#openGrants(request).some((open) => this.#covers(open, request))) return false;
    this.grants.push({ action, path, person, answersHold: effect === "hold", used: 0, expiresAt: this.now + GRANT.ms });
    return true;
  }

  revoke(grant) {
    grant.ended = true;
    for (const request of this.requests)
      if (request.grant === grant && request.status === "approved" && !request.byPerson) this.#hold(request);
  }

  leave(person) {
    this.deciders.delete(person);
    for (const grant of this.grants) if (grant.person === person && grant.expiresAt > this.now) this.revoke(grant);
  }

  sweep() {
    for (const request of this.requests) {
      if (request.status === "executing" && request.leaseUntil <= this.now) this.#unclear(request);
      if (isWaiting(request)) this.#expires(request);
    }
  }

  /** A round of a worker, in which every call meets the same fate. */
  work(fate) {
    for (const request of this.paused ? [] : this.requests) {
      if (request.status !== "approved" || request.action === "own" || !this.#mayStart(request)) continue;
      const tries = request.tries + 1;
      Object.assign(request, { status: "executing", started: true, tries, leaseUntil: this.now + LEASE });
      if (fate !== "crash before sending") this.calls.push(`/${request.path} ${request.n} ${request.amount}`);
      if (fate === "success") request.status = "completed";
      if (fate === "refusal") this.#end(request, "failed");
      if (fate === "busy") this.#again(request);
      if (fate === "no answer") this.#unclear(request);
    }
  }

  #pathOf(action) {
    return action === "own" ? null : this.policy.path;
  }

  #verdict({ action, amount }) {
    const effect = amount === FORBIDDEN ? "block" : this.policy[action];
    const need = effect !== "block" && amount > LARGE ? this.policy.large : null;
    return { effect: need ? "hold" : effect, need };
  }

  #isMet(request) {
    const { need } = this.#verdict(request);
    const counted = new Set(request.yeses.filter((person) => this.deciders.has(person) && admits(need, person)));
    return counted.size >= (need?.approvals ?? 1);
  }

  #awaits(request, person) {
    return admits(this.#verdict(request).need, person) && (this.#isMet(request) || !request.yeses.includes(person));
  }

  #openGrants({ action }) {
    const isOpen = ({ ended, used, expiresAt }) => !ended && used < GRANT.uses && expiresAt > this.now;
    return this.grants.filter((grant) => grant.action === action && isOpen(grant));
  }

  #covers(grant, request) {
    const { effect, need } = this.#verdict(request);
    return grant.path === request.path && !need && (grant.answersHold || effect === "allow");
  }

  #hold(request) {
    Object.assign(request, { status: "pending_approval", byPerson: false, grant: null });
  }

  #end(request, status) {
    request.status = request.mayHaveRun ? "outcome_unknown" : status;
  }

  #again(request) {
    if (request.tries < ATTEMPTS) request.status = "approved";
    else this.#end(request, "failed");
  }

  #unclear(request) {
    request.mayHaveRun = true;
    if (request.action === "put") this.#again(request);
    else request.status = "outcome_unknown";
  }

  #expires(request) {
    const overdue = request.expiresAt <= this.now;
    if (overdue) this.#end(request, request.status === "approved" && request.tries > 0 ? "failed" : "expired");
    return overdue;
  }

  #mayGoOn(request) {
    if (this.#expires(request)) return false;
    const path = this.#pathOf(request.action);
    if (this.#verdict(request).effect === "block") this.#end(request, "blocked");
    else if (path !== request.path)
      this.#hold(Object.assign(request, { path, yeses: [], version: request.version + 1 }));
    else return true;
    return false;
  }

  /** Someone must have said yes to this very call: enough people, a rule or a grant. */
  #mayStart(request) {
    if (!this.#mayGoOn(request)) return false;
    const isAllowed = this.#verdict(request).effect === "allow";
    if (request.byPerson || isAllowed) request.grant = null;
    const { grant } = request;
    const lasts = grant && !grant.ended && (grant.expiresAt > this.now || request.started);
    const isGranted = lasts && this.deciders.has(grant.person) && this.#covers(grant, request);
    const mayStart = request.byPerson ? this.#isMet(request) : isAllowed || isGranted;
    if (!mayStart) this.#hold(request);
    return mayStart;
  }
}
