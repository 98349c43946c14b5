import { isRefusal } from "../../platform/api/refusal.ts";
import { canonicalJson } from "../../platform/digest.ts";
import type { Attempt } from "../attempts/attempt.ts";
import { attemptsChanged } from "../attempts/lifecycle.ts";
import type { Creation, RequirementEvent, Stamp } from "./events.ts";
import { created, evolve } from "./machine.ts";
import type { Requirement } from "./requirement.ts";
import { transitions } from "./transitions.ts";
import type { Filing } from "./words.ts";

interface LoggedEvent extends Stamp {
  sequence: number;
  name: string;
  data: unknown;
}

export interface Divergence {
  field: string;
  replayed: unknown;
  stored: unknown;
}

interface Replayed {
  requirement: Requirement | null;
  attempts: Attempt[];
  /** Logged events that the table of transitions does not allow where they stand. */
  divergences: Divergence[];
}

/** The log never changes, and an owner is a person who may be erased, so it holds no owner. */
export function withoutOwner(data: { filing: Filing }): object {
  const { owner, ...filing } = data.filing;
  return { ...data, filing };
}

/**
 * Folds a requirement's own events, in order. Those of other subjects are passed over. The owner,
 * which is not logged, is taken as given.
 */
export function replay(log: LoggedEvent[], owner: string | null): Replayed {
  let requirement: Requirement | null = null;
  const attempts = new Map<string, Attempt>();
  const divergences: Divergence[] = [];

  for (const { sequence, name, data, at, by } of log) {
    if (name === "created") requirement = created(data as Creation, at);
    if (!requirement || !Object.hasOwn(transitions, name)) continue;

    const event = { ...(data as object), name } as RequirementEvent;
    const after = evolve(requirement, event, { at, by });
    if (isRefusal(after)) {
      divergences.push({ field: `events.${sequence}`, replayed: after.detail, stored: name });
      continue;
    }
    for (const attempt of attemptsChanged(requirement, after, event))
      attempts.set(attempt.id, attempt);
    requirement = after;
  }
  requirement &&= { ...requirement, filing: { ...requirement.filing, owner } };
  return { requirement, attempts: [...attempts.values()], divergences };
}

/** The fields of `replayed` that `stored` holds another value for. */
export function diverging(name: string, replayed: object, stored: object = {}): Divergence[] {
  const held = new Map<string, unknown>(Object.entries(stored));
  return Object.entries(replayed)
    .map(([field, value]) => ({
      field: `${name}.${field}`,
      replayed: value,
      stored: held.get(field),
    }))
    .filter((each) => canonicalJson(each.replayed) !== canonicalJson(each.stored));
}
