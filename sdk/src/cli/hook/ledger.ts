import { mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { Settings } from "../../http";
import type { ToolCall, ToolResult } from "./event";
import { OWNER_ONLY, ownFolder, writeWhole } from "./files";
import { markOf, uniqueMark } from "./marks";

export interface Claim {
  id: string;
  claim: string;
  /** As JSON: the reviewer's edit that the host was handed in place of the call. */
  edit?: string;
}

/** A result on its way to the gate. Without a claim, it goes there as a step of the run. */
export interface Report extends ToolResult {
  action: string;
  claim: Claim | undefined;
  stepId: string;
}

const KEEP_MS = 24 * 60 * 60 * 1000;
/** An equal call that began this much earlier is taken for one that the user refused, which has no result. */
const SIDE_BY_SIDE_MS = 30_000;

function timeOf(name: string): number {
  return Number.parseInt(name, 10);
}

/** Undefined if another hook was quicker, or a power cut has left the file empty. */
function unlessGone<Result>(work: () => Result): Result | undefined {
  try {
    return work();
  } catch (error) {
    if (error instanceof SyntaxError || (error as NodeJS.ErrnoException).code === "ENOENT") return undefined;
    throw error;
  }
}

/** What one hook process leaves for the next: the claims of running calls, and results that have yet to be reported. */
export class Ledger {
  readonly #folder = ownFolder("calls");
  readonly #claimEnding: string;
  readonly #reportEnding: string;

  constructor({ url, key }: Settings, { run, action, callId, payload }: ToolCall) {
    this.#claimEnding = `.${markOf(url, key, run, action, callId ?? payload.trim())}.claim`;
    this.#reportEnding = `.${markOf(url, key, run)}.report`;
    mkdirSync(this.#folder, { recursive: true, mode: OWNER_ONLY.folder });
    for (const name of this.#names("")) if (timeOf(name) < Date.now() - KEEP_MS) this.remove(name);
  }

  addClaim(claim: Claim): void {
    this.#add(this.#claimEnding, claim);
  }

  /** Gives each claim out once. Equal calls without an id get theirs in the order in which they began. */
  takeClaim(): Claim | undefined {
    const names = this.#names(this.#claimEnding);
    const since = timeOf(names.at(-1) ?? "") - SIDE_BY_SIDE_MS;
    for (const name of [...names.filter((each) => timeOf(each) >= since), ...names.toReversed()]) {
      const taken = `${name}.taken`;
      const claim = unlessGone(() => {
        renameSync(join(this.#folder, name), join(this.#folder, taken));
        return this.#read<Claim>(taken);
      });
      if (!claim) continue;
      this.remove(taken);
      return claim;
    }
    return undefined;
  }

  addReport(report: Report): void {
    this.#add(this.#reportEnding, report);
  }

  /** This run's, oldest first. */
  *reports(): Generator<[name: string, report: Report]> {
    for (const name of this.#names(this.#reportEnding)) {
      const report = unlessGone(() => this.#read<Report>(name));
      if (report) yield [name, report];
    }
  }

  remove(name: string): void {
    rmSync(join(this.#folder, name), { force: true });
  }

  #names(ending: string): string[] {
    return readdirSync(this.#folder)
      .filter((name) => name.endsWith(ending))
      .sort();
  }

  #add(ending: string, content: object): void {
    writeWhole(join(this.#folder, `${Date.now()}.${uniqueMark()}${ending}`), JSON.stringify(content));
  }

  #read<Content>(name: string): Content {
    return JSON.parse(readFileSync(join(this.#folder, name), "utf8"));
  }
}
