import { addressOf } from "../../../../adapters/platform/items.ts";
import type { CommandInput } from "../../../../core/platform/item.ts";
import { type FeedbackCommands, quotesTask } from "../../../../core/review/feedback/commands.ts";
import { isRetired } from "../../../../core/review/feedback/feedback.ts";
import { isOff } from "../../../../core/review/feedback/policy.ts";
import { isUnsent } from "../../../../core/review/feedback/problems.ts";
import { type FeedbackStep, type Pieces, piecesOf, workPolicyReading } from "./pieces.ts";
import { publish } from "./publish.ts";

/** Whether a push or an edit may close a note, or show that a retired one is fixed. */
export async function mayRetire(step: FeedbackStep): Promise<boolean> {
  const { watched } = step.state;
  if (!watched || watched.retired) return true;

  const policy = await step.settings(workPolicyReading(step));
  return watched.practices.some((practice) => isOff(policy, practice));
}

/** No review will speak of a practice that is off again, so its notes are closed here. */
export function retireOffPractices(pieces: Pieces): boolean {
  const lapsed = pieces.all.filter(({ practice }) => isOff(pieces.policy, practice));
  const open = lapsed.filter(({ status, fixedAt }) => status === "delivered" && fixedAt === null);
  for (const piece of lapsed.filter(isUnsent)) pieces.withhold(piece, "practice_off");
  for (const piece of open) pieces.change(piece, { reason: "practice_off" });
  return open.length > 0;
}

/** A retired note is closed already, so a lost task waits for the next push. */
export function askAboutQuotes({ step, all }: Pieces): void {
  const { kind, number, head } = step.record ?? {};
  const notes = all.filter(isRetired).flatMap(({ id, basis, problem }) => {
    const newest = basis.at(-1);
    return newest ? { id, observationId: newest.observationId, problem } : [];
  });
  if (kind !== "pull_request" || !number || !head || notes.length === 0) return;

  const payload = { item: addressOf(step.item), pullRequest: number, head, notes };
  const key = `quotes:${head}:${notes.length}`;
  step.dispatch(quotesTask, { sandbox: `reactions/${step.item.id}`, key, payload });
}

export async function takeQuotes(
  step: FeedbackStep,
  { head, answers }: CommandInput<FeedbackCommands["takeQuotes"]>,
): Promise<null> {
  if (step.record?.head !== head) return null;

  const pieces = await piecesOf(step);
  for (const { id, gone } of answers) {
    const piece = pieces.all.find((one) => one.id === id && isRetired(one));
    if (piece) pieces.change(piece, { fixedAt: gone ? (piece.fixedAt ?? step.now) : null });
  }
  publish(pieces);
  return null;
}
