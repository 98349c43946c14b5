import { and, desc, eq, type SQL } from "drizzle-orm";
import { iso, type Page, type PageQuery } from "../../../core/platform/api/shapes.ts";
import type { ItemAddress } from "../../../core/platform/item.ts";
import { apiLimits } from "../../../core/platform/limits.ts";
import { explainPosting } from "../../../core/review/feedback/explain.ts";
import {
  type Delivery,
  type Destination,
  stateOf,
} from "../../../core/review/feedback/feedback.ts";
import {
  compositionView,
  type FeedbackView,
  feedbackView,
  type PostingView,
} from "../../../core/review/feedback/view.ts";
import { noteTextOf } from "../../../core/review/feedback/wording.ts";
import { viewAction } from "../../outbox/records.ts";
import { actions } from "../../outbox/tables.ts";
import {
  among,
  type Database,
  equalIfGiven,
  findOwned,
  ownedBy,
  readPage,
} from "../../platform/database.ts";
import { items, type Workspace } from "../../platform/tables.ts";
import { accountsOf, concerning } from "./developers.ts";
import { compositions, type FeedbackRow, feedback, isOnWork, isUndelivered } from "./tables.ts";

export function viewFeedback(row: FeedbackRow): FeedbackView {
  const times = { createdAt: iso(row.createdAt), deliveredAt: iso(row.deliveredAt) };
  const text = row.placement === "note" ? noteTextOf(row) : row.text;
  const repeats = row.location?.repeats ?? [];
  return feedbackView.parse({
    ...row,
    ...times,
    text,
    fullText: row.text,
    repeats,
    state: stateOf(row),
  });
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

/** Feedback on the work is the workspace's. The rest is its developer's alone, whatever one's role. */
async function visibleTo(
  db: Database,
  memberId: string,
  where: Destination,
): Promise<SQL | undefined> {
  if (where === "on_work") return isOnWork;
  return and(eq(feedback.destination, where), concerning(feedback, await accountsOf(db, memberId)));
}

export async function pageOfFeedback(
  db: Database,
  workspaceId: string,
  memberId: string,
  query: PageQuery & {
    destination: Destination;
    status?: Delivery;
    item?: string;
    review?: string;
  },
): Promise<Page<FeedbackRow>> {
  const where = and(
    ownedBy(feedback.workspaceId, workspaceId, query.item),
    await visibleTo(db, memberId, query.destination),
    equalIfGiven(feedback.itemId, query.item),
    equalIfGiven(feedback.reviewId, query.review),
    equalIfGiven(feedback.status, query.status),
    query.status && query.status !== "delivered" ? isUndelivered : undefined,
  );
  return readPage(db, feedback, { where, by: ["id"] }, query);
}

/** A piece that this member may read. */
export async function findFeedback(
  db: Database,
  workspaceId: string,
  memberId: string,
  id: string,
): Promise<FeedbackRow | undefined> {
  const piece = await findOwned(db, feedback, workspaceId, id);
  if (!piece) return undefined;

  const visible = and(eq(feedback.id, id), await visibleTo(db, memberId, piece.destination));
  return (await db.$count(feedback, visible)) > 0 ? piece : undefined;
}

/** The item of each of these pieces that is on the work. */
export function itemsOfFeedback(
  db: Database,
  workspace: string,
  ids: string[],
): Promise<{ id: string; itemId: string; item: ItemAddress }[]> {
  const { workspaceId, projectId, kind, key } = items;
  const onWork = and(
    ownedBy(feedback.workspaceId, workspace, ids[0]),
    eq(feedback.destination, "on_work"),
  );
  return db
    .select({ id: feedback.id, itemId: items.id, item: { workspaceId, projectId, kind, key } })
    .from(feedback)
    .innerJoin(items, eq(items.id, feedback.itemId))
    .where(and(among(feedback.id, ids), onWork));
}
