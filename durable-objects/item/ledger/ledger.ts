import { type Place, projectEvent } from "../../../adapters/ledger/projection.ts";
import type { RequirementItem } from "../../../adapters/ledger/requirements.ts";
import type { RequirementEvent } from "../../../core/ledger/requirements/events.ts";
import { evolve } from "../../../core/ledger/requirements/machine.ts";
import { withoutOwner } from "../../../core/ledger/requirements/replay.ts";
import type { Requirement } from "../../../core/ledger/requirements/requirement.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import type { Actor } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal } from "../../../core/platform/api/refusal.ts";
import { shareOf, type Turn } from "../platform/kind.ts";
import { followUp, precondition } from "./consequences.ts";
import type { RequirementPart, RequirementTurn } from "./part.ts";
import { arrive } from "./queue.ts";

/** `requirement` is null until `create`. */
export interface LedgerState<Witness = unknown>
  extends Omit<RequirementItem<Witness>, "requirement"> {
  requirement: Requirement | null;
}

export function placeOf({ db, item }: Turn<unknown>): Place {
  return { db, workspaceId: item.workspaceId, itemId: item.id };
}

export function describeRequirement(
  turn: Turn<unknown>,
  { number, words, issue }: Requirement,
): void {
  turn.describe({ title: `${referenceOf(number)}: ${words.title}`, url: issue?.url ?? null });
}

async function apply<Witness>(
  turn: RequirementTurn<Witness>,
  part: RequirementPart<Witness>,
  store: (after: Requirement) => void,
  event: RequirementEvent,
  actor: Actor | undefined,
): Promise<Refusal | null> {
  const before = turn.requirement;
  if (event.name === "settled" && before.settled) return null;

  const after = evolve(before, event, { at: turn.now, by: actor?.id ?? null });
  if (isRefusal(after)) return after;
  const refusal = await precondition(turn, event);
  if (refusal) return refusal;

  const { name, ...data } = event;
  store(after);
  turn.log(name, "filing" in data ? withoutOwner(data) : data, actor);
  turn.write(...projectEvent(placeOf(turn), before, after, event));
  describeRequirement(turn, after);

  await part.onChange?.(turn, { event, before });
  await followUp(turn, { event, before }, after);
  return null;
}

/** The shell's turn, seen as the ledger's commands and its part see it. Null before `create`. */
export function requirementTurn<Witness>(
  turn: Turn<LedgerState<Witness>>,
  part: RequirementPart<Witness>,
): RequirementTurn<Witness> | null {
  const { state } = turn;
  if (!state.requirement) return null;

  let requirement = state.requirement;
  const store = (after: Requirement): void => {
    requirement = after;
    state.requirement = after;
  };
  const opened: RequirementTurn<Witness> = {
    ...shareOf(turn),
    get state() {
      return state.witness;
    },
    set state(witness) {
      state.witness = witness;
    },
    get requirement() {
      return requirement;
    },
    apply: (event, actor) => apply(opened, part, store, event, actor),
    arrive: (change, actor) => arrive(opened, change, actor),
  };
  return opened;
}
