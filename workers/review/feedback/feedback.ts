import * as z from "zod";
import { addressOf } from "../../../adapters/platform/items.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { findReview } from "../../../adapters/review/examine/reviews.ts";
import {
  findFeedback,
  itemsOfFeedback,
  pageOfFeedback,
  viewFeedback,
} from "../../../adapters/review/feedback/feedback.ts";
import { actorOf, admins, authors } from "../../../core/platform/access.ts";
import {
  notFound,
  type Receipt,
  type Refusal,
  refuse,
} from "../../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import type { FeedbackCommands } from "../../../core/review/feedback/commands.ts";
import { delivery, destination } from "../../../core/review/feedback/feedback.ts";
import { type FeedbackView, feedbackView } from "../../../core/review/feedback/view.ts";
import { operation, type Scope } from "../../platform/operation.ts";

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
  async run({ db, workspace, caller, query }) {
    const review = query.review ? await findReview(db, workspace.id, query.review) : null;
    if (review === undefined) return { data: [], next: null };

    const wanted = { ...query, item: query.item ?? review?.itemId, review: review?.id };
    return mapPage(await pageOfFeedback(db, workspace.id, caller.id, wanted), viewFeedback);
  },
});

export const getFeedback = operation({
  name: "getFeedback",
  method: "GET",
  path: "/feedback/{id}",
  summary: "Read one piece of feedback",
  access: authors,
  reply: feedbackView,
  async run({ db, workspace, caller, params }) {
    const piece = await findFeedback(db, workspace.id, caller.id, params.id);
    return piece ? viewFeedback(piece) : notFound("feedback", params.id);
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
  const { env, db, workspace, caller, body, receipt } = context;
  const rows = await itemsOfFeedback(db, workspace.id, body.ids);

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
