import type { WorkState } from "../../core/review/intake/state.ts";
import { type AbsorbedEvent, type LocalValues, shareOf } from "./platform/kind.ts";
import { feedbackPart } from "./review/feedback/part.ts";
import { commentRequestsPart } from "./review/intake/comment-requests.ts";
import type { WorkStep } from "./review/intake/occasions.ts";
import type { PartStep, SealedReview, WorkPart } from "./review/intake/part.ts";
import { witnessPart } from "./witness/part.ts";

// biome-ignore lint/suspicious/noExplicitAny: state is both read and written, so only `any` covers every part.
const parts: [name: string, part: WorkPart<any>][] = [
  ["comments", commentRequestsPart],
  ["feedback", feedbackPart],
  ["witness", witnessPart],
];

/** The same step, with `state` narrowed to one part's share. */
function stepOf(step: WorkStep, name: string, part: WorkPart<unknown>): PartStep<unknown> {
  return {
    ...shareOf(step),
    get record() {
      return step.state.record;
    },
    get state() {
      step.state.parts[name] ??= part.initial();
      return step.state.parts[name];
    },
    set state(next) {
      step.state.parts[name] = next;
    },
  };
}

export async function tellParts(step: WorkStep, event: AbsorbedEvent): Promise<void> {
  for (const [name, part] of parts) await part.onEvent?.(stepOf(step, name, part), event);
}

export function forgetInParts(step: WorkStep, accountId: string): void {
  for (const [name, part] of parts) part.forget?.(stepOf(step, name, part), accountId);
}

/** Whether any part keeps the review running. */
export async function tellPartsOfSeal(step: WorkStep, sealed: SealedReview): Promise<boolean> {
  let held = false;
  for (const [name, part] of parts) {
    if (await part.onSeal?.(stepOf(step, name, part), sealed)) held = true;
  }
  return held;
}

function partDueAt(state: WorkState, local: LocalValues, [name, part]: (typeof parts)[0]): number {
  return part.dueAt?.(state.parts[name] ?? part.initial(), local) ?? Infinity;
}

export function partsDueAt(state: WorkState, local: LocalValues): number {
  return Math.min(...parts.map((entry) => partDueAt(state, local, entry)));
}

export async function advanceParts(step: WorkStep): Promise<void> {
  for (const [name, part] of parts) {
    const due = partDueAt(step.state, step.local, [name, part]) <= step.now;
    if (due) await part.advance?.(stepOf(step, name, part));
  }
}

type PartCommand = (step: PartStep<unknown>, input: unknown) => unknown;

export const partCommands: object = Object.fromEntries(
  parts.flatMap(([name, part]) =>
    Object.entries<PartCommand>({ ...part.commands }).map(([command, run]) => [
      command,
      (step: WorkStep, input: unknown) => run(stepOf(step, name, part), input),
    ]),
  ),
);
