import type { CheckState } from "../forges/checks.ts";
import type { WorkRecord } from "../forges/record.ts";
import type { TaskType } from "../platform/task.ts";
import type { CriterionLadder } from "../proof/ladder.ts";
import type { DoorReview } from "./door/door.ts";
import type { Observed } from "./evidence/evidence.ts";

export const methodPractice = "method-substitution";

/** Asks a sandbox to read all that there is on an attempt at one head. */
export interface LookOrder {
  requirementId: string;
  attemptId: string;
  /** Null for an attempt that named only its pull request. */
  head: string | null;
  /** When the watch began, which tells it from an earlier one at the same head. */
  startedAt: number;
  number: number;
}

export const lookTask: TaskType<LookOrder> = { name: "witness_look", queue: "RUNS" };

/** What one look found. */
export interface Look {
  evidence: Observed[];
  ladder: CriterionLadder[];
  review: DoorReview | null;
  /** The review for `method_substitution` has neither ended nor been withheld. */
  methodPending: boolean;
  /** The forge's checks and runs, Assay's own left out. Null with no forge. */
  ci: { name: string; state: CheckState }[] | null;
  /** Checks that the project leaves out of `ci`, and that did not pass. */
  uncounted?: { name: string; state: CheckState }[];
  /** What could not be read, and why. */
  unread: string[];
  /** The forge failed in a way that time, or a new token, may mend. */
  interrupted: boolean;
  /** Each changed file, by its path and its former path. Null unless all are known. */
  changedPaths: [path: string, oldPath: string][] | null;
  testsPassed: number;
  failingTests: string[];
  uploads: number;
  patch: string | null;
  pullRequest: WorkRecord | null;
  /** The branch that the work is for, read along with a pull request. */
  workBranch?: string | null;
}

export function blankLook(ladder: CriterionLadder[]): Look {
  return {
    evidence: [],
    ladder,
    review: null,
    methodPending: false,
    ci: null,
    unread: [],
    interrupted: false,
    changedPaths: null,
    testsPassed: 0,
    failingTests: [],
    uploads: 0,
    patch: null,
    pullRequest: null,
  };
}
