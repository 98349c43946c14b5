import { and, desc, eq } from "drizzle-orm";
import { iso } from "../../../core/api/shapes.ts";
import { explainPosting } from "../../../core/feedback/explain.ts";
import { compositionView, type PostingView } from "../../../core/feedback/view.ts";
import { apiLimits } from "../../../core/limits/api.ts";
import { actions } from "../actions/tables.ts";
import { viewAction } from "../actions/view.ts";
import type { Database } from "../database.ts";
import type { Workspace } from "../workspaces/tables.ts";
import { compositions, feedback } from "./tables.ts";
import { viewFeedback } from "./view.ts";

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
