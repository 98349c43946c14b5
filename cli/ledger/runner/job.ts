import type { Failure } from "../../../core/ledger/attempts/attempt.ts";
import type { Lease } from "../../../core/ledger/attempts/reports.ts";
import type { Holding } from "./holding.ts";
import type { Site } from "./launch.ts";
import type { Runner } from "./runner.ts";
import type { UsageMeter } from "./usage.ts";

export interface Job {
  runner: Runner;
  lease: Lease;
  holding: Holding;
  meter: UsageMeter;
  site: Site;
  say(event: string, text: string): void;
}

export type Ending =
  /** `head` is set if the files have since been left half mended, and that commit is to be pushed. */
  | { how: "done"; head?: string }
  | { how: "lost" | "closing" | "over_budget" }
  | { how: "failed"; failure: Failure; immediate: boolean };

export function commitMessage({ lease: { packet } }: Job, finished: boolean): string {
  return `${packet.title}${finished ? "" : " (unfinished)"}\n\nAssay: ${packet.reference}\n`;
}
