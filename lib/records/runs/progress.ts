import { explainStop } from "@/lib/model/cause";
import type { Progress } from "@/lib/model/types/run";
import { type Config, isPaused } from "@/lib/records/config";
import type { Raised } from "@/lib/records/guards/findings";
import { findingsOf, type Screening } from "@/lib/records/guards/screening";
import type { Stop } from "@/lib/records/guards/stop";
import type { RunName, Runs } from "./runs";

/** The first checks of a run's start and of each step, in the order in which requests get them. */
export function haltOf(config: Config, runs: Runs, name: RunName, raised: Raised | undefined): Stop | undefined {
  if (isPaused(config, name.agent)) return { code: "paused" };
  return runs.stopOf(name) ?? (raised?.blocks ? raised.stop : undefined);
}

export function progress(stop: Stop | undefined, screening: Screening | null): Progress {
  return { proceed: !stop, cause: stop && explainStop(stop), findings: findingsOf(screening) };
}
