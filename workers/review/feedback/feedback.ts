import { and, eq, type SQL } from "drizzle-orm";
import * as z from "zod";
import { among, equalIfGiven, ownedBy, readPage } from "../../../adapters/platform/database.ts";
import { addressOf } from "../../../adapters/platform/items.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { items } from "../../../adapters/platform/tables.ts";
import { findReview } from "../../../adapters/review/examine/reviews.ts";
import { viewFeedback } from "../../../adapters/review/feedback/feedback.ts";
import { accountsOf, concerning } from "../../../adapters/review/feedback/standing.ts";
import { feedback } from "../../../adapters/review/feedback/tables.ts";
import { actorOf, admins, authors } from "../../../core/platform/access.ts";
import {
  notFound,
  type Receipt,
  type Refusal,
  refuse,
} from "../../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import type { FeedbackCommands } from "../../../core/review/feedback/commands.ts";
import { type Destination, delivery, destination } from "../../../core/review/feedback/feedback.ts";
import { type FeedbackView, feedbackView } from "../../../core/review/feedback/view.ts";
import { operation, type Scope } from "../../platform/operation.ts";

/** Feedback on the work is the workspace's. The rest is its developer's alone, whatever one's role. */
async function visibleTo(
  { db, workspace, caller }: Scope,
  where: Destination,
  narrowerKey?: string,
): Promise<SQL | undefined> {
  const own =
    where === "on_work" ? undefined : concerning(feedback, await accountsOf(db, caller.id));
  return and(
    ownedBy(feedback.workspaceId, workspace.id, narrowerKey),
    eq(feedback.destination, where),
    own,
  );
}

export const listFeedback = operation({
  name: "listFeedback",
  method: "GET",
  path: "/feedback",
  summary: "List feedback on the work, or your own private feedback, newest first",
  access: authors,
  query: pageQuery.extend({
    destination: destination.default("on_work"),
    status: delivery.optional(),
    item: z.string().optional(),
    review: z.string().optional(),
  }),
  reply: pageOf(feedbackView),
  async run(context) {
    const { db, workspace, query } = context;
    const review = query.review ? await findReview(db, workspace.id, query.review) : null;
    if (review === undefined) return { data: [], next: null };

    const itemId = query.item ?? review?.itemId;
    const where = and(
      await visibleTo(context, query.destination, itemId),
      equalIfGiven(feedback.itemId, itemId),
      equalIfGiven(feedback.reviewId, review?.id),
      equalIfGiven(feedback.status, query.status),
    );
    return mapPage(await readPage(db, feedback, { where, by: ["id"] }, query), viewFeedback);
  },
});

export const getFeedback = operation({
  name: "getFeedback",
  method: "GET",
  path: "/feedback/{id}",
  summary: "Read one piece of feedback",
  access: authors,
  reply: feedbackView,
  async run(context) {
    const { db, params } = context;
    const named = eq(feedback.id, params.id);
    const piece = await db.select().from(feedback).where(named).get();
    const visible =
      piece && (await db.$count(feedback, and(named, await visibleTo(context, piece.destination))));
    return piece && visible ? viewFeedback(piece) : notFound("feedback", params.id);
  },
});

const decisionBody = z.strictObject({
  ids: z.array(z.string().max(100)).min(1).max(50).describe("Pieces on one item."),
});
const decided = z.object({ data: z.array(feedbackView) });

async function decide(
  context: Scope & { body: { ids: string[] }; receipt: Receipt | undefined },
  decision: "approve" | "reject",
): Promise<{ data: FeedbackView[] } | Refusal> {
  const { env, db, caller, body, receipt } = context;
  const { workspaceId, projectId, kind, key } = items;
  const rows = await db
    .select({ id: feedback.id, itemId: items.id, item: { workspaceId, projectId, kind, key } })
    .from(feedback)
    .innerJoin(items, eq(items.id, feedback.itemId))
    .where(and(among(feedback.id, body.ids), await visibleTo(context, "on_work", body.ids[0])));

  const [first] = rows;
  const missing = body.ids.find((id) => !rows.some((row) => row.id === id));
  if (!first || missing !== undefined) return notFound("feedback", missing ?? "");
  if (rows.some(({ itemId }) => itemId !== first.itemId)) {
    return refuse(
      "unprocessable",
      "feedback_on_several_items",
      "Decide one item's feedback at a time.",
    );
  }

  const send = commandsOf<FeedbackCommands>(env, addressOf(first.item));
  return send("decideFeedback", { ids: body.ids, decision, by: actorOf(caller) }, receipt);
}

export const approveFeedback = operation({
  name: "approveFeedback",
  method: "POST",
  path: "/feedback/approve",
  summary: "Approve feedback, to be posted exactly as it reads",
  access: admins,
  body: decisionBody,
  reply: decided,
  run: (context) => decide(context, "approve"),
});

export const rejectFeedback = operation({
  name: "rejectFeedback",
  method: "POST",
  path: "/feedback/reject",
  summary: "Turn feedback down, so that it is not proposed again on that work",
  access: admins,
  body: decisionBody,
  reply: decided,
  run: (context) => decide(context, "reject"),
});
