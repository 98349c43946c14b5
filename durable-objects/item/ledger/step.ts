import type { Place } from "../../../adapters/ledger/projection.ts";
import type { RequirementItem } from "../../../adapters/ledger/requirements.ts";
import type { Change } from "../../../core/ledger/attempts/attempt.ts";
import type { RequirementEvent } from "../../../core/ledger/requirements/events.ts";
import type { Findings, Requirement } from "../../../core/ledger/requirements/requirement.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import type { Actor } from "../../../core/platform/access.ts";
import type { Refusal } from "../../../core/platform/api/refusal.ts";
import type { Step } from "../platform/kind.ts";
import type { Part } from "../platform/parts.ts";

/** What the ledger's commands and its part have of a requirement that exists. */
export interface Ledger {
  /** Always current: read it again after `apply`. */
  readonly requirement: Requirement;
  /**
   * Moves the requirement by the table of transitions, with all that follows from the move: its log,
   * rows, scope keys, lane and what was stacked on it. A refusal changes nothing.
   */
  apply(event: RequirementEvent, actor?: Actor): Promise<Refusal | null>;
  /** Queues a pull request as an attempt, and starts it once lanes, scope and dependencies allow. */
  arrive(change: Change, actor?: Actor): Promise<{ attemptId: string } | Refusal>;
  /** What the last attempt's evidence showed, for the packet of a person's retry. */
  findings(): Findings;
}

export type RequirementStep<State> = Step<State> & Ledger;

export interface RequirementChange {
  event: RequirementEvent;
  before: Requirement;
}

export interface RequirementPart<State, Commands = object>
  extends Part<State, RequirementStep<State>, Commands> {
  /** After every move, the part's own included. It may apply further ones. */
  onChange?(step: RequirementStep<State>, change: RequirementChange): void | Promise<void>;
  findings(state: State): Findings;
}

/** `requirement` is null until `create`. */
export interface LedgerState extends Omit<RequirementItem<unknown>, "requirement"> {
  requirement: Requirement | null;
}

export function placeOf({ db, item }: Step<unknown>): Place {
  return { db, workspaceId: item.workspaceId, itemId: item.id };
}

export function describeRequirement(
  step: Step<unknown>,
  { number, words, issue }: Requirement,
): void {
  step.describe({ title: `${referenceOf(number)}: ${words.title}`, url: issue?.url ?? null });
}
