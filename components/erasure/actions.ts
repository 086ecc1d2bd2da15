"use server";

import { change, read } from "@/components/server/action";
import type { Account, InputOf, Reply } from "@/components/shared/answers";
import type { AuditFilter } from "@/lib/model/types/audit";
import type { Erasure, ErasurePreview, RunErasure, SearchErasure } from "@/lib/model/types/erasure";

export async function eraseRequest(account: Account, input: InputOf<"eraseRequest">): Promise<Reply<Erasure>> {
  return change(account, (operations, actor) => operations.eraseRequest(actor, input));
}

export async function eraseRun(account: Account, input: InputOf<"eraseRun">): Promise<Reply<RunErasure>> {
  return change(account, (operations, actor) => operations.eraseRun(actor, input), {
    refresh: false,
  });
}

export async function previewErasure(filter: AuditFilter): Promise<Reply<ErasurePreview>> {
  return read((operations, actor) => operations.previewErasure(actor, filter));
}

export async function eraseSearch(
  account: Account,
  filter: AuditFilter,
  digest: string,
): Promise<Reply<SearchErasure>> {
  return change(account, (operations, actor) => operations.eraseSearch(actor, { ...filter, digest }));
}
