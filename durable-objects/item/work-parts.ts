import type { WorkState } from "../../core/review/intake/state.ts";
import { type AbsorbedEvent, type LocalValues, shareOf } from "./platform/kind.ts";
import { feedbackPart } from "./review/feedback/part.ts";
import { commentRequestsPart } from "./review/intake/comment-requests.ts";
import type { WorkTurn } from "./review/intake/occasions.ts";
import type { PartTurn, SealedReview, WorkPart } from "./review/intake/part.ts";
import { witnessPart } from "./witness/part.ts";

// biome-ignore lint/suspicious/noExplicitAny: state is both read and written, so only `any` covers every part.
const parts: [name: string, part: WorkPart<any>][] = [
  ["comments", commentRequestsPart],
  ["feedback", feedbackPart],
  ["witness", witnessPart],
];

/** The same turn, with `state` narrowed to one part's share. */
function turnOf(turn: WorkTurn, name: string, part: WorkPart<unknown>): PartTurn<unknown> {
  return {
    ...shareOf(turn),
    get record() {
      return turn.state.record;
    },
    get state() {
      turn.state.parts[name] ??= part.initial();
      return turn.state.parts[name];
    },
    set state(next) {
      turn.state.parts[name] = next;
    },
  };
}

export async function tellParts(turn: WorkTurn, event: AbsorbedEvent): Promise<void> {
  for (const [name, part] of parts) await part.onEvent?.(turnOf(turn, name, part), event);
}

export function forgetInParts(turn: WorkTurn, accountId: string): void {
  for (const [name, part] of parts) part.forget?.(turnOf(turn, name, part), accountId);
}

/** Whether any part keeps the review running. */
export async function tellPartsOfSeal(turn: WorkTurn, sealed: SealedReview): Promise<boolean> {
  let held = false;
  for (const [name, part] of parts) {
    if (await part.onSeal?.(turnOf(turn, name, part), sealed)) held = true;
  }
  return held;
}

function partDueAt(state: WorkState, local: LocalValues, [name, part]: (typeof parts)[0]): number {
  return part.dueAt?.(state.parts[name] ?? part.initial(), local) ?? Infinity;
}

export function partsDueAt(state: WorkState, local: LocalValues): number {
  return Math.min(...parts.map((entry) => partDueAt(state, local, entry)));
}

export async function advanceParts(turn: WorkTurn): Promise<void> {
  for (const [name, part] of parts) {
    const due = partDueAt(turn.state, turn.local, [name, part]) <= turn.now;
    if (due) await part.advance?.(turnOf(turn, name, part));
  }
}

type PartCommand = (turn: PartTurn<unknown>, input: unknown) => unknown;

export const partCommands: object = Object.fromEntries(
  parts.flatMap(([name, part]) =>
    Object.entries<PartCommand>({ ...part.commands }).map(([command, run]) => [
      command,
      (turn: WorkTurn, input: unknown) => run(turnOf(turn, name, part), input),
    ]),
  ),
);
