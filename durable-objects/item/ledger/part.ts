import type { Change } from "../../../core/ledger/attempts/attempt.ts";
import type { RequirementEvent } from "../../../core/ledger/requirements/events.ts";
import type { Findings, Requirement } from "../../../core/ledger/requirements/requirement.ts";
import type { Actor } from "../../../core/platform/access.ts";
import type { Refusal } from "../../../core/platform/api/refusal.ts";
import type { CommandInput, CommandReply } from "../../../core/platform/item.ts";
import type { AbsorbedEvent, LocalValues, Step } from "../platform/kind.ts";

/** A step whose `state` is the part's own, beside the requirement. */
export interface RequirementStep<State> extends Step<State> {
  /** Always current: read it again after `apply`. */
  readonly requirement: Requirement;
  /**
   * Moves the requirement by the table of transitions, with all that follows from the move: its log,
   * rows, scope keys, lane and what was stacked on it. A refusal changes nothing.
   */
  apply(event: RequirementEvent, actor?: Actor): Promise<Refusal | null>;
  /** Queues a pull request as an attempt, and starts it once lanes, scope and dependencies allow. */
  arrive(change: Change, actor?: Actor): Promise<{ attemptId: string } | Refusal>;
}

export interface RequirementChange {
  event: RequirementEvent;
  before: Requirement;
}

/** Another subject's share of a requirement. It runs in the item's steps, and commits with them. */
export interface RequirementPart<State, Commands = object> {
  initial(): State;
  commands: {
    [Name in keyof Commands]: (
      step: RequirementStep<State>,
      input: CommandInput<Commands[Name]>,
    ) => CommandReply<Commands[Name]> | Promise<CommandReply<Commands[Name]>>;
  };
  /** Every event delivered to the item. */
  onEvent?(step: RequirementStep<State>, event: AbsorbedEvent): void | Promise<void>;
  /** After every move, the part's own included. It may apply further ones. */
  onChange?(step: RequirementStep<State>, change: RequirementChange): void | Promise<void>;
  /** What the last attempt's evidence showed, for the packet of a person's retry. */
  findings?(step: RequirementStep<State>): Findings | Promise<Findings>;
  dueAt?(state: State, local: LocalValues): number | null;
  advance?(step: RequirementStep<State>): void | Promise<void>;
}
