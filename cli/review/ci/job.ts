import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import type { CiJob, CiSystem } from "../../../adapters/forges/ci.ts";
import { openForge } from "../../../adapters/forges/open.ts";
import { ciSystems } from "../../../adapters/forges/services/ci.ts";
import {
  type Answer,
  type ForgeFailure,
  isForgeFailure,
  isPassing,
} from "../../../core/forges/failure.ts";
import type { AuthoringForge } from "../../../core/forges/forge.ts";
import { forgeOfClone } from "../../forges/remote.ts";
import { gitLine } from "../../platform/git.ts";
import { CliError } from "../../platform/terminal.ts";

const readAttempts = 3;
const longestWaitMs = 60_000;

export interface Job extends CiJob {
  system: CiSystem;
  token: string | null;
  /** False for a command that a person typed. */
  inCi: boolean;
}

function tokenFor({ tokenVariables }: CiSystem): string | null {
  const values = ["ASSAY_FORGE_TOKEN", ...tokenVariables].map((name) => process.env[name]?.trim());
  return values.find(Boolean) ?? null;
}

export function presentJob(): Job | null {
  for (const system of ciSystems) {
    try {
      const job = system.job(process.env, (path) => readFileSync(path, "utf8"));
      if (job) return { ...job, system, token: tokenFor(system), inCi: true };
    } catch (error) {
      throw new CliError(`The job's event could not be read: ${(error as Error).message}`);
    }
  }
  return null;
}

/** Outside CI, the clone names the forge and the branch. No token is used but the one meant for this. */
export async function jobByHand(folder: string): Promise<Job> {
  const token = process.env.ASSAY_FORGE_TOKEN?.trim();
  if (!token) {
    throw new CliError(
      "This is no CI job. Pass --dry-run to print the comment, or set ASSAY_FORGE_TOKEN to post it.",
    );
  }
  const { system, site, apiUrl, path } = await forgeOfClone(folder);
  const branch = (await gitLine(folder, "branch", "--show-current")) || undefined;
  return { system, site, apiUrl, repository: path, branch, fork: false, token, inCi: false };
}

export function forgeOf({ system, apiUrl, token, repository }: Job): AuthoringForge | null {
  if (!token) return null;
  return openForge({ forge: system.forge, apiUrl, token }, { id: null, path: repository });
}

export class ForgeTrouble extends CliError {
  readonly failure: ForgeFailure;

  constructor(failure: ForgeFailure) {
    super(failure.detail);
    this.failure = failure;
  }
}

/** For a request that is safe to repeat. It waits out a short outage or limit. */
export async function patiently<Value>(ask: () => Answer<Value>): Promise<Value> {
  for (let attempt = 1; ; attempt++) {
    const answer = await ask();
    if (!isForgeFailure(answer)) return answer;

    const waitMs = answer.retryAfterMs ?? attempt * 500;
    if (!isPassing(answer) || attempt === readAttempts || waitMs > longestWaitMs)
      throw new ForgeTrouble(answer);
    await setTimeout(waitMs);
  }
}
