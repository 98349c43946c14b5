import { and, desc, eq } from "drizzle-orm";
import { iso } from "../../../core/platform/api/shapes.ts";
import { apiLimits } from "../../../core/platform/limits.ts";
import { explainPosting } from "../../../core/review/feedback/explain.ts";
import { stateOf } from "../../../core/review/feedback/state.ts";
import {
  compositionView,
  type FeedbackView,
  feedbackView,
  type MarkView,
  markView,
  type PostingView,
} from "../../../core/review/feedback/view.ts";
import { viewAction } from "../../outbox/records.ts";
import { actions } from "../../outbox/tables.ts";
import type { Database } from "../../platform/database.ts";
import type { Workspace } from "../../platform/tables.ts";
import type { ObservationRow } from "../examine/tables.ts";
import { compositions, type FeedbackRow, feedback, type MarkRow } from "./tables.ts";

export function markOf(
  { id, workspaceId, itemId, practice, problems }: ObservationRow,
  marking: Pick<MarkRow, "reason" | "markedBy" | "createdAt">,
): MarkRow {
  const identities = problems.map(({ identity }) => identity);
  return { ...marking, observationId: id, workspaceId, itemId, practice, problems: identities };
}

export function viewFeedback(row: FeedbackRow): FeedbackView {
  const times = { createdAt: iso(row.createdAt), deliveredAt: iso(row.deliveredAt) };
  return feedbackView.parse({ ...row, ...times, state: stateOf(row) });
}

export function viewMark(row: MarkRow): MarkView {
  return markView.parse({ ...row, createdAt: iso(row.createdAt) });
}

/** Why something was or was not posted on an item, which the caller has found in the workspace. */
export async function whyPosted(
  db: Database,
  workspace: Workspace,
  itemId: string,
): Promise<PostingView> {
  const [[newest], pieces, sent] = await db.batch([
    db
      .select()
      .from(compositions)
      .where(eq(compositions.itemId, itemId))
      .orderBy(desc(compositions.createdAt))
      .limit(1),
    db
      .select()
      .from(feedback)
      .where(and(eq(feedback.itemId, itemId), eq(feedback.destination, "on_work")))
      .orderBy(desc(feedback.id))
      .limit(apiLimits.pageRows),
    db
      .select()
      .from(actions)
      .where(eq(actions.itemId, itemId))
      .orderBy(desc(actions.id))
      .limit(apiLimits.pageRows),
  ]);

  const posting = {
    composition: newest
      ? compositionView.parse({ ...newest, createdAt: iso(newest.createdAt) })
      : null,
    feedback: pieces.map(viewFeedback),
    actions: sent.filter(({ order }) => order.type !== "webhook").map(viewAction),
  };
  return { explanation: explainPosting(posting, workspace.deliveryPaused), ...posting };
}
