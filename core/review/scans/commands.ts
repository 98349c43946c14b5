import type * as z from "zod";
import type { ProjectPlace } from "../../forges/record.ts";
import type { Actor } from "../../platform/access.ts";
import type { Refusal } from "../../platform/api/refusal.ts";
import type { ItemAddress } from "../../platform/item.ts";
import type { TaskType } from "../../platform/task.ts";
import type { Admitted, Problem } from "../examine/observation.ts";
import type { PracticeEntry, ReviewOrigin } from "../examine/review.ts";
import type { CheckoutName, Withholding } from "../examine/sources/capture.ts";
import type { RunFailure } from "../intake/state.ts";
import type { ScanFile, ScanOrder, scanOrder, Tally } from "./scan.ts";

/** A project's repository is one item, and each scan is a review of it. */
export function scanAddress({ workspaceId, projectId }: ProjectPlace): ItemAddress {
  return { workspaceId, projectId, kind: "scan", key: `${projectId}` };
}

export interface OpenScan {
  id: string;
  order: ScanOrder;
  entries: PracticeEntry[];
  ignored: string[];
  /** Globs that are read even if generated. Absent from a scan that an earlier release began. */
  readPaths?: string[];
  /** The last scan that listed files, in which a moved file's former path is looked up. */
  previousId: string | null;
  /** Null until the inventory is taken. */
  listed: { version: string; checkout: CheckoutName } | null;
  tally: Tally;
  /** Why no more calls are made. Scripts and reuse go on to the last file. */
  halt: Withholding | null;

  /** Each run takes one slice of the files, under an epoch of its own. */
  epoch: number;
  phase: "waiting" | "sent" | "working";
  at: number;
  progressed: boolean;
  retriesSpent: number;
  setbacks: number;
  /** When the first of the runs began that have all met an outage, and got no further. */
  outageSince?: number | null;
}

export interface ScanState {
  open: OpenScan | null;
  lastListedId: string | null;
}

export interface ScanRun {
  scanId: string;
  epoch: number;
}

export const scanTask: TaskType<ScanRun & { item: ItemAddress }> = { name: "scan", queue: "RUNS" };

/** An observation of one file, which waits for the seal. */
export interface StagedObservation extends Omit<Admitted, "problems" | "developer"> {
  id: string;
  practice: string;
  practiceVersionId: string;
  reviewDigest: string;
  problems: Problem[];
  absentProblems: Problem[];
}

export interface EndedFile extends ScanFile {
  staged: StagedObservation[];
}

export interface ScanStart {
  origin: Exclude<ReviewOrigin, "event">;
  order?: z.input<typeof scanOrder>;
  /** The stopped scan that this one carries on. */
  resumes?: string;
  by?: Actor;
}

export interface ScanCommands {
  startScan(input: ScanStart): { scanId: string } | Refusal;
  cancelReview(input: { reviewId: string; by: Actor }): null | Refusal;

  claimScan(input: ScanRun): OpenScan | Refusal;
  listScan(
    input: ScanRun & NonNullable<OpenScan["listed"]> & { files: ScanFile[] },
  ): OpenScan | Refusal;
  /** Safe to repeat. It also renews the lease. With `last`, it ends the run. */
  stageScan(
    input: ScanRun & { files: EndedFile[]; halt?: Withholding | null; last?: boolean },
  ): null | Refusal;
  failScan(input: ScanRun & RunFailure): null | Refusal;
}
