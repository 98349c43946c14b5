import { consoleUrl } from "../../../../adapters/platform/workspaces.ts";
import type { FeedbackRow } from "../../../../adapters/review/feedback/tables.ts";
import type { WorkName } from "../../../../core/forges/forge.ts";
import type { ActionRequest, OrderedNote } from "../../../../core/outbox/action.ts";
import { digestOf, sameDigest, sha256, shortDigest } from "../../../../core/platform/digest.ts";
import { stateOf } from "../../../../core/review/feedback/feedback.ts";
import { isOff, modeOf, titleOf } from "../../../../core/review/feedback/policy.ts";
import {
  allExamined,
  listExemptions,
  listUnexamined,
} from "../../../../core/review/feedback/unexamined.ts";
import {
  anchorOf,
  noteBody,
  openNote,
  summaryBody,
} from "../../../../core/review/feedback/wording.ts";
import { queueAction } from "../../outbox/actions.ts";
import type { ActionTag, Pieces } from "./pieces.ts";

export function workNameOf({ step: { record }, policy }: Pieces): WorkName | null {
  if (!record || record.number === null || !policy.connected) return null;
  const { kind, number } = record;
  return kind === "pull_request" || kind === "issue" ? { kind, number } : null;
}

function queue(
  { step, policy }: Pieces,
  request: Pick<ActionRequest, "slot" | "order" | "gated"> & { tag?: ActionTag },
): string {
  step.state.actions += 1;
  const key = `feedback/${step.item.id}/${step.state.actions}`;
  const project = { id: policy.projectId ?? "", connectionId: policy.connectionId };
  return queueAction(step, { ...request, key, project });
}

/** Changes when a queued note would no longer go where its action puts it. */
export function placeDigest({ head, location }: FeedbackRow): string {
  return shortDigest(digestOf([head, anchorOf(location), ...(location?.repeats ?? [])]));
}

function queueNotes(pieces: Pieces, { number }: WorkName): boolean {
  const waiting = pieces.all.filter(
    ({ status, placement, actionId }) => status === "queued" && placement === "note" && !actionId,
  );
  for (const [head, together] of Map.groupBy(waiting, (piece) => piece.head ?? "")) {
    const notes = together.flatMap((piece): OrderedNote[] => {
      const anchor = anchorOf(piece.location);
      return anchor ? [{ ...anchor, name: piece.id, body: openNote(piece) }] : [];
    });
    const order = { type: "notes", number, head, notes } as const;
    const actionId = queue(pieces, {
      order,
      gated: true,
      tag: { feedback: "notes", notes: notes.length },
    });
    for (const piece of together)
      pieces.change(piece, { actionId, noteDigest: placeDigest(piece) });
  }
  return waiting.length > 0;
}

/** Editing notifies nobody, so a mark or a retraction is quiet. */
function correctNotes(pieces: Pieces, { number }: WorkName): void {
  for (const piece of pieces.all) {
    const { status, placement, commentId } = piece;
    const body = noteBody(piece);
    if (status !== "delivered" || placement !== "note" || !commentId) continue;
    if (sameDigest(piece.noteDigest, sha256(body))) continue;

    queue(pieces, { slot: piece.id, order: { type: "note_edit", number, commentId, body } });
    pieces.change(piece, { noteDigest: shortDigest(sha256(body)) });
  }
}

/** A count is feedback too: under approve first, it waits until an admin has let something out. */
function countRest({ step, policy, marks }: Pieces, shown: FeedbackRow[]): number {
  const approved = shown.some(({ decidedBy }) => decidedBy !== null);
  return Object.entries(step.state.counted).reduce((sum, [practice, { observationId, count }]) => {
    const mode = isOff(policy, practice) ? "off" : modeOf(policy, practice);
    const marked = marks.some((mark) => mark.observationId === observationId);
    return !marked && (mode === "automatic" || (mode !== "off" && approved)) ? sum + count : sum;
  }, 0);
}

function queueSummary(pieces: Pieces, on: WorkName): void {
  const { step, policy, all } = pieces;
  const { summary, partial } = step.state;
  const unsaid = all.filter(
    (piece) =>
      piece.status === "queued" && piece.placement === "summary" && stateOf(piece) === "open",
  );
  const shown = all.filter((piece) => piece.status === "delivered" || unsaid.includes(piece));
  if (shown.length === 0 && summary.actionId === null) return;

  const url = consoleUrl(step.env, policy.workspace, `/items/${step.item.id}`);
  const unexamined = listUnexamined(step.state.unexamined ?? allExamined, (practice) =>
    isOff(policy, practice) ? null : titleOf(policy, practice),
  );
  const counted = countRest(pieces, shown);
  const exemptions = listExemptions(step.state.unexamined ?? allExamined);
  const body = summaryBody({ pieces: shown, counted, unexamined, exemptions, partial, url });
  if (sha256(body) === summary.digest) return;

  const nothingOpen = shown.every((piece) => stateOf(piece) !== "open");
  const quiet = nothingOpen || (summary.posted && unsaid.length === 0);
  summary.digest = sha256(body);
  summary.actionId = queue(pieces, {
    slot: `feedback/${step.item.id}/summary`,
    order: { type: "comment", on, body, editOnly: quiet },
    gated: !quiet,
    tag: { feedback: "summary", pieces: unsaid.map(({ id }) => id), digest: summary.digest },
  });
}

/** Puts in the outbox whatever it takes to make the work show the pieces as they stand. */
export function publish(pieces: Pieces): void {
  const work = workNameOf(pieces);
  if (!work) return;

  correctNotes(pieces, work);
  // The summary links to the notes, so it follows when their action has settled.
  if (!queueNotes(pieces, work)) queueSummary(pieces, work);
}
