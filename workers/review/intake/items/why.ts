import * as z from "zod";
import { reachItem } from "../../../../adapters/forges/items.ts";
import { latestOn } from "../../../../adapters/review/examine/reviews.ts";
import type { ReviewRow } from "../../../../adapters/review/examine/tables.ts";
import { whyPosted } from "../../../../adapters/review/feedback/feedback.ts";
import { authors } from "../../../../core/platform/access.ts";
import { isRefusal } from "../../../../core/platform/api/refusal.ts";
import { iso, timestamp } from "../../../../core/platform/api/shapes.ts";
import { explain } from "../../../../core/review/examine/admission/reasons.ts";
import { postingView } from "../../../../core/review/feedback/view.ts";
import type { WorkState } from "../../../../core/review/intake/state.ts";
import { operation } from "../../../platform/operation.ts";
import { reviewView, viewReview } from "../../examine/views.ts";
import { eventView, viewEvents } from "./events.ts";
import { itemView, viewItem, workStateOf } from "./items.ts";

const eventsShown = 25;

const answer = z.object({
  stage: z.enum(["event", "review", "practice"]),
  reason: z.string(),
  explanation: z.string(),
  practice: z.string().optional(),
  until: timestamp.optional().describe("When the wait ends, if that is known."),
});
type Answer = z.infer<typeof answer>;

function eventAnswers(events: z.infer<typeof eventView>[], state: WorkState | null): Answer[] {
  const newest = events.find(({ status }) => status !== null);
  if (!newest) {
    const explanation = "No event that starts a review has reached this item.";
    return [{ stage: "event", reason: "no_occasion", explanation }];
  }
  if (!newest.reason || !newest.explanation) return [];

  const closesAt = newest.reason === "quiet_window" ? state?.window?.closesAt : undefined;
  const { reason, explanation } = newest;
  return [{ stage: "event", reason, explanation, ...(closesAt && { until: iso(closesAt) }) }];
}

function reviewAnswers(review: ReviewRow, state: WorkState | null): Answer[] {
  const said = (reason: string, detail: string | null) => ({
    reason,
    explanation: detail || explain(reason).sentence,
  });
  const retryAt = state?.review?.phase === "waiting" ? { until: iso(state.review.at) } : {};
  const { stopReason, stopDetail, practices } = review;

  return [
    ...(stopReason
      ? [{ stage: "review" as const, ...said(stopReason, stopDetail), ...retryAt }]
      : []),
    ...practices.flatMap(({ practice, reason, detail }) =>
      reason ? { stage: "practice" as const, practice, ...said(reason, detail) } : [],
    ),
  ];
}

export const explainItem = operation({
  name: "explainItem",
  method: "GET",
  path: "/items/{item}/why",
  summary: "Say why an item was not reviewed, or not posted on",
  access: authors,
  reply: z.object({
    item: itemView,
    answers: z.array(answer).describe("Why the newest event, its review or a practice stopped."),
    review: reviewView.nullable(),
    events: z.array(eventView),
    posting: postingView,
  }),
  async run(context) {
    const { db } = context;
    const item = await reachItem(context, context.params.item);
    if (isRefusal(item)) return item;

    const { logged, review } = await latestOn(db, item.id, eventsShown);
    const [events, posting] = await Promise.all([
      viewEvents(db, logged),
      whyPosted(db, context.workspace, item.id),
    ]);
    const state = workStateOf(item);

    const answers = [
      ...eventAnswers(events, state),
      ...(review ? reviewAnswers(review, state) : []),
    ];
    return {
      item: viewItem(item),
      answers,
      review: review ? viewReview(review) : null,
      events,
      posting,
    };
  },
});
