import { unwrap } from "@/components/shared/answers";
import type { UserActor } from "@/lib/model/types/identity";
import type { AttentionGroup, Overview } from "@/lib/model/types/request";
import type { StoppedRun } from "@/lib/model/types/run";
import { holdpoint } from "@/lib/server/handle";

interface Attention extends Pick<Overview, "attention" | "setAside"> {
  groups: AttentionGroup[];
  stopped: StoppedRun[];
  /** Changes whenever an item comes, goes or changes. */
  version: string;
}

export async function readAttention(actor: UserActor): Promise<Attention> {
  const { operations } = holdpoint();
  const { attention, setAside } = unwrap(await operations.getOverview(actor));
  const groups = unwrap(await operations.listAttention(actor));
  const stopped = unwrap(await operations.listStoppedRuns(actor));
  const version = JSON.stringify([
    attention,
    setAside,
    groups.map(({ count, lastEntry }) => [count, lastEntry]),
    stopped.map(({ stopEntry, resumable, findings }) => [stopEntry, resumable, findings.map(({ entry }) => entry)]),
  ]);
  return { attention, setAside, groups, stopped, version };
}
