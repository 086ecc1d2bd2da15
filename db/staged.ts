import { replacing } from "./columns";
import type { Connection } from "./engine";
import type {
  AttemptRow,
  AuditRow,
  ContentRow,
  DecisionRow,
  FindingRow,
  RequestRow,
  Row,
  RunRow,
  StepRow,
  TableName,
} from "./rows";

const FIXED_IN_REQUEST = ["id", "agent", "run", "action", "action_key", "fingerprint", "created_at"];
const FIXED_IN_RUN = ["agent", "name", "seq", "started_at"];

const END_ATTEMPT = `on conflict (request, number) do update
  set ended_at = excluded.ended_at, ended_entry = excluded.ended_entry, outcome = excluded.outcome`;
const ADD_PENDING = "on conflict (agent, action_key) do update set pending = queues.pending + excluded.pending";
const ADD_TO_LANE = "on conflict (queue, lane) do update set pending = lanes.pending + excluded.pending";
const ADD_TALLY = `on conflict (key, leaves_at) do update
  set taken = tallies.taken + excluded.taken, ran = tallies.ran + excluded.ran`;
const ADD_GUARD_COUNT = `on conflict (agent, guard) do update
  set fired = guard_counts.fired + excluded.fired, overruled = guard_counts.overruled + excluded.overruled`;

/** Changes to counters, summed for each row. A row is known by two of its fields; the others are added up. */
class Sums<Item extends Record<string, unknown>, Key extends keyof Item> {
  /** One map within another, because a key that is joined from both would have to be copied and hashed each time. */
  readonly #items = new Map<unknown, Map<unknown, Item>>();

  constructor(
    readonly first: Key,
    readonly second: Key,
  ) {}

  get(key: Pick<Item, Key>): Item | undefined {
    return this.#items.get(key[this.first])?.get(key[this.second]);
  }

  add(item: Item): void {
    const sum: Record<string, unknown> | undefined = this.get(item);
    if (!sum) {
      const inner = this.#items.get(item[this.first]) ?? new Map();
      return void this.#items.set(item[this.first], inner.set(item[this.second], item));
    }
    for (const field in item) {
      if (field !== (this.first as string) && field !== (this.second as string))
        (sum[field] as number) += item[field] as number;
    }
  }

  rows(): Item[] {
    return [...this.#items.values()].flatMap((inner) => [...inner.values()]);
  }
}

/** The rows of one unit of work. They are stored in bulk when it ends, so its own queries do not see them. */
export class Staged {
  /** New and changed ones, by `seq` and by key. */
  readonly requests = new Map<number, RequestRow>();
  readonly runs = new Map<string, RunRow>();
  readonly audit: AuditRow[] = [];
  readonly contents: ContentRow[] = [];
  readonly decisions: DecisionRow[] = [];
  readonly idempotencyKeys: Row<"idempotencyKeys">[] = [];
  readonly steps: StepRow[] = [];
  readonly findings: FindingRow[] = [];
  /** Staging an attempt that exists stores its ending. */
  readonly attempts: AttemptRow[] = [];
  readonly queues = new Sums<Row<"queues">, "agent" | "actionKey">("agent", "actionKey");
  readonly lanes = new Sums<Row<"lanes">, "queue" | "lane">("queue", "lane");
  readonly tallies = new Sums<Row<"tallies">, "key" | "leavesAt">("key", "leavesAt");
  readonly guardCounts = new Sums<Row<"guardCounts">, "agent" | "guard">("agent", "guard");

  async store({ tables, insert, exec }: Connection): Promise<void> {
    const queues = this.queues.rows();
    const lanes = this.lanes.rows();
    const parts: [TableName, Row<TableName>[], string?][] = [
      ["requests", [...this.requests.values()], replacing(tables, "requests", "seq", FIXED_IN_REQUEST)],
      ["runs", [...this.runs.values()], replacing(tables, "runs", "key", FIXED_IN_RUN)],
      ["audit", this.audit],
      ["contents", this.contents],
      ["decisions", this.decisions],
      ["idempotencyKeys", this.idempotencyKeys],
      ["steps", this.steps],
      ["findings", this.findings],
      ["attempts", this.attempts, END_ATTEMPT],
      ["queues", queues, ADD_PENDING],
      ["lanes", lanes, ADD_TO_LANE],
      ["tallies", this.tallies.rows(), ADD_TALLY],
      ["guardCounts", this.guardCounts.rows(), ADD_GUARD_COUNT],
    ];
    for (const [table, rows, onConflict] of parts) if (rows.length > 0) await insert(table, rows, onConflict);
    if (queues.some((queue) => queue.pending < 0)) await exec("delete from queues where pending = 0");
    if (lanes.some((lane) => lane.pending <= 0)) await exec("delete from lanes where pending = 0");
  }
}
