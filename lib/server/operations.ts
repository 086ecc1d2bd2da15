import { problemOf } from "@/lib/model/problem";
import { makeCheckpoint } from "@/lib/operations/audit/checkpoint";
import { exportAudit } from "@/lib/operations/audit/export";
import { getHistory } from "@/lib/operations/audit/history";
import { listAudit } from "@/lib/operations/audit/list";
import { verifyAudit } from "@/lib/operations/audit/verify";
import { revealRequest } from "@/lib/operations/credentials/reveal-request";
import { revealRun } from "@/lib/operations/credentials/reveal-run";
import { eraseRequest } from "@/lib/operations/erasure/erase-request";
import { eraseRun } from "@/lib/operations/erasure/erase-run";
import { eraseSearch, previewErasure } from "@/lib/operations/erasure/erase-search";
import { addGrant } from "@/lib/operations/grants/add";
import { getGrant } from "@/lib/operations/grants/get";
import { listGrants } from "@/lib/operations/grants/list";
import { offerGrant } from "@/lib/operations/grants/offer";
import { revokeGrant } from "@/lib/operations/grants/revoke";
import { addAgent } from "@/lib/operations/identity/add-agent";
import { addToken } from "@/lib/operations/identity/add-token";
import { addUser } from "@/lib/operations/identity/add-user";
import { changeAgent } from "@/lib/operations/identity/change-agent";
import { changePassword } from "@/lib/operations/identity/change-password";
import { changeRole } from "@/lib/operations/identity/change-role";
import { findAgents, listAgentNames } from "@/lib/operations/identity/find-agents";
import { getAccount } from "@/lib/operations/identity/get-account";
import { identifySession } from "@/lib/operations/identity/identify-session";
import { inspectLink } from "@/lib/operations/identity/inspect-link";
import { listTokens } from "@/lib/operations/identity/list-tokens";
import { listUsers } from "@/lib/operations/identity/list-users";
import { redeemLink } from "@/lib/operations/identity/redeem-link";
import { resetPassword } from "@/lib/operations/identity/reset-password";
import { revokeAgent } from "@/lib/operations/identity/revoke-agent";
import { revokeToken } from "@/lib/operations/identity/revoke-token";
import { revokeUser } from "@/lib/operations/identity/revoke-user";
import { rotateKey } from "@/lib/operations/identity/rotate-key";
import { signIn } from "@/lib/operations/identity/sign-in";
import { signInByProvider } from "@/lib/operations/identity/sign-in-by-provider";
import { signOut } from "@/lib/operations/identity/sign-out";
import { setPaused } from "@/lib/operations/installation/set-paused";
import { inspectJobs } from "@/lib/operations/jobs/inspect";
import { renewPingUrl } from "@/lib/operations/jobs/renew-ping";
import { listChannels } from "@/lib/operations/notify/list";
import { testChannel } from "@/lib/operations/notify/test";
import { addRule } from "@/lib/operations/policies/add-rule";
import { applyPolicy } from "@/lib/operations/policies/apply";
import { checkDraft } from "@/lib/operations/policies/check";
import { listPolicies } from "@/lib/operations/policies/history";
import { mergeDraft } from "@/lib/operations/policies/merge";
import { previewDraft } from "@/lib/operations/policies/preview";
import { replayDraft } from "@/lib/operations/policies/replay";
import { rollBackPolicy } from "@/lib/operations/policies/roll-back";
import { showPolicy } from "@/lib/operations/policies/show";
import { suggestRules } from "@/lib/operations/policies/suggest";
import { tryCall } from "@/lib/operations/policies/try";
import { listAttention } from "@/lib/operations/requests/attention";
import { cancelRequest } from "@/lib/operations/requests/cancel";
import { decideOnPage } from "@/lib/operations/requests/decide";
import { decideRequests } from "@/lib/operations/requests/decide-many";
import { listGroup } from "@/lib/operations/requests/group";
import { listInbox } from "@/lib/operations/requests/inbox";
import { getOverview } from "@/lib/operations/requests/overview";
import { previewEdit } from "@/lib/operations/requests/preview-edit";
import { resolveRequest } from "@/lib/operations/requests/resolve";
import { retryGroup } from "@/lib/operations/requests/retry-group";
import { reviewRequest } from "@/lib/operations/requests/review";
import { calibrateAgent } from "@/lib/operations/runs/calibrate";
import { closeRun } from "@/lib/operations/runs/close";
import { dismissFindings } from "@/lib/operations/runs/dismiss";
import { exportRun } from "@/lib/operations/runs/export";
import { getRun } from "@/lib/operations/runs/get";
import { listRuns } from "@/lib/operations/runs/list";
import { resumeRun } from "@/lib/operations/runs/resume";
import { listStoppedRuns } from "@/lib/operations/runs/stopped";
import { exportUsage } from "@/lib/operations/usage/export";
import { getUsage } from "@/lib/operations/usage/get";
import { maskRefusal, maskView } from "@/lib/records/credentials/mask-view";
import type { Gate } from "@/lib/records/gate";
import type { Answer, Operations } from "./handle";

/**
 * The operations for the pages, bound to the gate, with their errors turned into data and credentials masked. Only a
 * reveal is exact, and the policy's text, which has its own masking and is sent back to be saved.
 */
export function operationsFor(gate: Gate, report: (error: unknown) => void): Operations {
  const bindExact =
    <Inputs extends unknown[], Value>(operation: (gate: Gate, ...inputs: Inputs) => Promise<Value>) =>
    async (...inputs: Inputs): Promise<Answer<Value>> => {
      try {
        return { ok: true, value: await operation(gate, ...inputs) };
      } catch (error) {
        return { ok: false, problem: problemOf(error, report).toJSON() };
      }
    };
  const bind = <Inputs extends unknown[], Value>(operation: (gate: Gate, ...inputs: Inputs) => Promise<Value>) =>
    bindExact(async (_, ...inputs: Inputs) => {
      try {
        return await maskView(gate, await operation(gate, ...inputs));
      } catch (error) {
        throw await maskRefusal(gate, error);
      }
    });
  return {
    addAgent: bind(addAgent),
    addGrant: bind(addGrant),
    addRule: bindExact(addRule),
    addToken: bind(addToken),
    addUser: bind(addUser),
    applyPolicy: bind(applyPolicy),
    calibrateAgent: bind(calibrateAgent),
    cancelRequest: bind(cancelRequest),
    changeAgent: bind(changeAgent),
    changePassword: bind(changePassword),
    changeRole: bind(changeRole),
    checkDraft: bind(checkDraft),
    closeRun: bind(closeRun),
    decideRequest: bind(decideOnPage),
    decideRequests: bind(decideRequests),
    dismissFindings: bind(dismissFindings),
    eraseRequest: bind(eraseRequest),
    eraseRun: bind(eraseRun),
    previewErasure: bind(previewErasure),
    eraseSearch: bind(eraseSearch),
    exportAudit: bind(exportAudit),
    exportRun: bind(exportRun),
    exportUsage: bind(exportUsage),
    findAgents: bind(findAgents),
    getAccount: bind(getAccount),
    getGrant: bind(getGrant),
    getHistory: bind(getHistory),
    getOverview: bind(getOverview),
    getRun: bind(getRun),
    getUsage: bind(getUsage),
    identifySession: bind(identifySession),
    inspectJobs: bind(inspectJobs),
    inspectLink: bind(inspectLink),
    listAgentNames: bind(listAgentNames),
    listAttention: bind(listAttention),
    listAudit: bind(listAudit),
    listChannels: bind(listChannels),
    listGrants: bind(listGrants),
    listGroup: bind(listGroup),
    listInbox: bind(listInbox),
    listPolicies: bind(listPolicies),
    listRuns: bind(listRuns),
    listStoppedRuns: bind(listStoppedRuns),
    listTokens: bind(listTokens),
    listUsers: bind(listUsers),
    makeCheckpoint: bind(makeCheckpoint),
    offerGrant: bind(offerGrant),
    previewEdit: bind(previewEdit),
    redeemLink: bind(redeemLink),
    renewPingUrl: bind(renewPingUrl),
    previewDraft: bind(previewDraft),
    mergeDraft: bindExact(mergeDraft),
    replayDraft: bind(replayDraft),
    resetPassword: bind(resetPassword),
    resolveRequest: bind(resolveRequest),
    resumeRun: bind(resumeRun),
    retryGroup: bind(retryGroup),
    reviewRequest: bind(reviewRequest),
    revealRequest: bindExact(revealRequest),
    revealRun: bindExact(revealRun),
    revokeAgent: bind(revokeAgent),
    revokeGrant: bind(revokeGrant),
    revokeToken: bind(revokeToken),
    revokeUser: bind(revokeUser),
    rollBackPolicy: bind(rollBackPolicy),
    rotateKey: bind(rotateKey),
    setPaused: bind(setPaused),
    showPolicy: bindExact(showPolicy),
    signIn: bind(signIn),
    signInByProvider: bind(signInByProvider),
    signOut: bind(signOut),
    suggestRules: bind(suggestRules),
    testChannel: bind(testChannel),
    tryCall: bind(tryCall),
    verifyAudit: bind(verifyAudit),
  };
}
