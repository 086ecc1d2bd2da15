"use server";

import { change, read } from "@/components/server/action";
import type { Account, InputOf, Reply } from "@/components/shared/answers";
import type { Decisions, EditPreview } from "@/lib/model/types/decision";
import type { Status } from "@/lib/model/types/request";
import { missingOf } from "./approvals";

// No action answers with the request: the page has it already, and it may be megabytes long.

export async function decide(account: Account, input: InputOf<"decideRequest">): Promise<Reply<Status>> {
  const reply = await change(account, (operations, actor) => operations.decideRequest(actor, input), {
    refresh: false,
  });
  return reply.ok ? { ok: true, value: reply.value.status } : reply;
}

export async function decideTogether(account: Account, input: InputOf<"decideRequests">): Promise<Reply<Decisions>> {
  return change(account, (operations, actor) => operations.decideRequests(actor, input), { refresh: false });
}

export async function previewEdit(input: InputOf<"previewEdit">): Promise<Reply<EditPreview>> {
  return read((operations, actor) => operations.previewEdit(actor, input));
}

export async function cancel(account: Account, input: InputOf<"cancelRequest">): Promise<Reply<null>> {
  const reply = await change(account, (operations, actor) => operations.cancelRequest(actor, input), {
    refresh: false,
  });
  return reply.ok ? { ok: true, value: null } : reply;
}

export interface Resolved {
  /** How many more people must approve a retry before it starts. */
  missingApprovals: number;
}

export async function resolve(account: Account, input: InputOf<"resolveRequest">): Promise<Reply<Resolved>> {
  const reply = await change(account, (operations, actor) => operations.resolveRequest(actor, input));
  if (!reply.ok) return reply;
  const { approval } = reply.value;
  return { ok: true, value: { missingApprovals: approval && input.resolution === "retry" ? missingOf(approval) : 0 } };
}
