import type { ObservationRow, ReviewRow } from "../../../../adapters/review/examine/tables.ts";
import type { WorkRecord } from "../../../../core/forges/record.ts";
import type { CommandInput, CommandReply } from "../../../../core/platform/item.ts";
import type { AbsorbedEvent, LocalValues, Step } from "../../platform/kind.ts";

/** A step whose `state` is the part's own, beside the work's newest record. */
export interface PartStep<State> extends Step<State> {
  readonly record: WorkRecord | null;
}

export interface SealedReview {
  /** As the seal leaves it, with the status that it ends in unless a part says otherwise. */
  review: ReviewRow;
  /** The record that was reviewed, which may be older than `step.record`. */
  record: WorkRecord;
  /** The observations that this seal writes. Reused ones are named in `review.practices`. */
  observations: ObservationRow[];
  /** A backfill or a private preview: no feedback at any destination. */
  silent: boolean;
  /** The practices that a request asked for by name. */
  named: string[];
}

/** Another subject's share of a work item. It runs in the item's steps, and commits with them. */
export interface WorkPart<State, Commands = object> {
  initial(): State;
  commands: {
    [Name in keyof Commands]: (
      step: PartStep<State>,
      input: CommandInput<Commands[Name]>,
    ) => CommandReply<Commands[Name]> | Promise<CommandReply<Commands[Name]>>;
  };
  /** Every new event, of any name, after the record has taken it in. */
  onEvent?(step: PartStep<State>, event: AbsorbedEvent): void | Promise<void>;
  /** Runs in the seal's own batch. Return true to keep the review running, and close it yourself. */
  onSeal?(step: PartStep<State>, sealed: SealedReview): boolean | Promise<boolean>;
  /** Drops whatever it holds of an erased person. */
  forget?(step: PartStep<State>, accountId: string): void;
  dueAt?(state: State, local: LocalValues): number | null;
  advance?(step: PartStep<State>): void | Promise<void>;
}
