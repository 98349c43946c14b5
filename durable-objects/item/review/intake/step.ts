import type { ObservationRow, ReviewRow } from "../../../../adapters/review/examine/tables.ts";
import type { WorkRecord } from "../../../../core/forges/record.ts";
import type { WorkState } from "../../../../core/review/intake/state.ts";
import type { Step } from "../../platform/kind.ts";
import type { HostStep, Part } from "../../platform/parts.ts";

interface Work {
  /** The newest record. */
  readonly record: WorkRecord | null;
  /** The item's own state, to read. */
  readonly work: Readonly<WorkState>;
}

export type WorkStep = HostStep<WorkState, Work, WorkPart<unknown>>;
export type PartStep<State> = Step<State> & Work;

export interface SealedReview {
  /** As the seal leaves it, with the status that it ends in unless a part says otherwise. */
  review: ReviewRow;
  /** The record that was reviewed, which may be older than `step.record`. */
  record: WorkRecord;
  /** The observations that this seal writes. */
  observations: ObservationRow[];
  /** The earlier ones that still stand as its answers. */
  reused: ObservationRow[];
  /** A backfill or a private preview: no feedback at any destination. */
  silent: boolean;
  /** The practices that a request asked for by name. */
  named: string[];
}

export interface WorkPart<State, Commands = object> extends Part<State, PartStep<State>, Commands> {
  /** Runs in the seal's own batch. Return true to keep the review running, and close it yourself. */
  onSeal?(step: PartStep<State>, sealed: SealedReview): boolean | Promise<boolean>;
  /** Drops whatever it holds of an erased person. */
  forget?(step: PartStep<State>, accountId: string): void;
}
