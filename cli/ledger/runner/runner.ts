import type { AuthoringForge, MergeOrder } from "../../../core/forges/forge.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { backoffMs, minuteMs } from "../../../core/platform/time.ts";
import type { ApiClient } from "../../platform/client/client.ts";
import { printable } from "../../platform/terminal.ts";
import type { Clone } from "./clone.ts";
import type { Site } from "./launch.ts";
import type { RunnerOptions } from "./options.ts";
import type { Agent } from "./presets.ts";

const failuresThatBackOff = 2;
const pause = { firstMs: minuteMs, longestMs: 30 * minuteMs };
const rememberedAtMost = 50;

/**
 * Failures in a row that point at this machine, such as a bad key, more than at the work. The first
 * blocks its requirement. From the second on, work goes back and the runner waits.
 */
export class Streak {
  /** Passed over for now, so that one bad requirement is not mistaken for a bad machine. */
  suspects: string[] = [];
  pausedUntil = 0;
  #failures = 0;

  get backingOff(): boolean {
    return this.#failures >= failuresThatBackOff;
  }

  fail(requirementId: string, now: number): void {
    this.#failures += 1;
    if (!this.backingOff) return;

    this.pausedUntil = now + backoffMs(this.#failures - failuresThatBackOff, pause);
    this.suspects = [...new Set([...this.suspects, requirementId])].slice(-rememberedAtMost);
  }

  end(): void {
    this.#failures = 0;
    this.pausedUntil = 0;
    this.suspects = [];
  }
}

/** The runner's log: a line for each event, masked, since much of it is an agent's own output. */
type Journal = (event: string, text: string, reference?: string) => void;

export function openJournal(json = false): Journal {
  return (event, text, reference) => {
    const at = new Date().toISOString();
    const line = json
      ? JSON.stringify({ at, event, reference, text: mask(text) })
      : printable(
          `${at.slice(11, 19)} ${reference ?? "runner"}${event === "output" ? " |" : ":"} ${mask(text)}`,
        );
    console.log(line);
  };
}

/** All that a started runner has, checked once before it takes any work. */
export interface Runner {
  options: RunnerOptions;
  client: ApiClient;
  project: string;
  lanes: number;
  clone: Clone;
  confinement: Site["confinement"];
  /** Null for a project with no forge, whose branches are only pushed. */
  forge: AuthoringForge | null;
  agent: Agent;
  /** The user's variables that the setup and the agent get. */
  variables: Record<string, string>;
  container: Site["container"];
  streak: Streak;
  journal: Journal;
  /** Aborted on Ctrl-C. */
  closing: AbortSignal;
}

export interface Releaser {
  client: ApiClient;
  project: string;
  /** With the user's own credentials. */
  forge: AuthoringForge;
  method: MergeOrder["method"];
  /** Take what is ready now, and return. */
  once: boolean;
  closing: AbortSignal;
  journal(event: string, text: string, reference?: string): void;
}

/** Merges accepted work, and says whether all went well. */
export type RunReleases = (releaser: Releaser) => Promise<boolean>;
