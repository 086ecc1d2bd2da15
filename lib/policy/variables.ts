import { type CelError, type CelMap, type CelValue, celError, celList, celMap, isCelError } from "@bufbuild/cel";
import { type Timestamp, timestampFromMs } from "@bufbuild/protobuf/wkt";
import { collectStrings, type Exact, ExactNumber } from "@/lib/model/json";
import type { Call } from "@/lib/model/types/call";
import { toNumber } from "./numbers";
import type { Subject } from "./policy";
import { type Activity, activityOf } from "./shell/activity";

export const REQUEST_VARIABLES = [
  "action",
  "agent",
  "payload",
  "context",
  "call",
  "run",
  "now",
  "text",
  "commands",
  "files",
];
export const CHECK_VARIABLES = ["body", "status", "payload", "result"];

/** What a rule's `when` and an action's `readOnly` see. Each value is worked out when a condition first reads it. */
export class RequestVariables {
  #payload?: CelValue;
  #context?: CelValue;
  #call?: CelValue;
  #text?: string;
  #activity?: Activity | CelError;

  constructor(
    private readonly subject: Subject,
    private readonly outbound: Call | null,
  ) {}

  get action(): string {
    return this.subject.action.toLowerCase();
  }

  get agent(): string {
    return this.subject.agent.toLowerCase();
  }

  get run(): string {
    return this.subject.run;
  }

  get now(): Timestamp {
    return timestampFromMs(this.subject.now);
  }

  get payload(): CelValue {
    this.#payload ??= toCel(this.subject.payload);
    return this.#payload;
  }

  get context(): CelValue {
    this.#context ??= toCel(this.subject.context ?? new Map());
    return this.#context;
  }

  get call(): CelValue {
    this.#call ??= toCel(this.outbound && callFields(this.outbound));
    return this.#call;
  }

  get text(): string {
    this.#text ??= collectStrings([this.subject.payload, this.subject.reason]).join("\n");
    return this.#text;
  }

  get commands(): object {
    return this.activity("commands");
  }

  get files(): object {
    return this.activity("files");
  }

  private activity(part: keyof Activity): object {
    try {
      this.#activity ??= activityOf(this.action, this.subject.payload, this.subject.context);
    } catch (error) {
      this.#activity = celError(`the tool call cannot be read: ${(error as Error).message}`);
    }
    return isCelError(this.#activity) ? this.#activity : this.#activity[part];
  }
}

export function toCel(value: Exact): CelValue {
  if (typeof value !== "object" || value === null) return value;
  if (value instanceof ExactNumber) return toNumber(value.text);
  if (Array.isArray(value)) return celList(value.map(toCel));
  const members = new Map<string, CelValue>();
  for (const [key, member] of value) members.set(key, toCel(member));
  const map = celMap(members);
  map.has = hasMember;
  return map;
}

/** The library takes a member that is null for absent; CEL does not, and to many targets null means "erase". */
function hasMember(this: CelMap, key: Parameters<CelMap["has"]>[0]): boolean {
  return this.get(key) !== undefined;
}

function callFields(call: Call): Exact {
  const fields = new Map<string, Exact>(Object.entries(call));
  if (call.type === "http") fields.set("headers", new Map(Object.entries(call.headers)));
  return fields;
}
