import { type Place, projectEvent } from "../../../adapters/ledger/projection.ts";
import type { RequirementItem } from "../../../adapters/ledger/requirements.ts";
import type { RequirementEvent } from "../../../core/ledger/requirements/events.ts";
import { evolve } from "../../../core/ledger/requirements/machine.ts";
import { withoutOwner } from "../../../core/ledger/requirements/replay.ts";
import type { Requirement } from "../../../core/ledger/requirements/requirement.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import type { Actor } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal } from "../../../core/platform/api/refusal.ts";
import { type Step, shareOf } from "../platform/kind.ts";
import { followUp, precondition } from "./consequences.ts";
import type { RequirementPart, RequirementStep } from "./part.ts";
import { arrive } from "./queue.ts";

/** `requirement` is null until `create`. */
export interface LedgerState<Witness = unknown>
  extends Omit<RequirementItem<Witness>, "requirement"> {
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

async function apply<Witness>(
  step: RequirementStep<Witness>,
  part: RequirementPart<Witness>,
  store: (after: Requirement) => void,
  event: RequirementEvent,
  actor: Actor | undefined,
): Promise<Refusal | null> {
  const before = step.requirement;
  if (event.name === "settled" && before.settled) return null;

  const after = evolve(before, event, { at: step.now, by: actor?.id ?? null });
  if (isRefusal(after)) return after;
  const refusal = await precondition(step, event);
  if (refusal) return refusal;

  const { name, ...data } = event;
  store(after);
  step.log(name, "filing" in data ? withoutOwner(data) : data, actor);
  step.write(...projectEvent(placeOf(step), before, after, event));
  describeRequirement(step, after);

  await part.onChange?.(step, { event, before });
  await followUp(step, { event, before }, after);
  return null;
}

/** The shell's step, seen as the ledger's commands and its part see it. Null before `create`. */
export function requirementStep<Witness>(
  step: Step<LedgerState<Witness>>,
  part: RequirementPart<Witness>,
): RequirementStep<Witness> | null {
  const { state } = step;
  if (!state.requirement) return null;

  let requirement = state.requirement;
  const store = (after: Requirement): void => {
    requirement = after;
    state.requirement = after;
  };
  const opened: RequirementStep<Witness> = {
    ...shareOf(step),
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
