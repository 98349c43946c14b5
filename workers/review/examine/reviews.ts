import * as z from "zod";
import { reachItem } from "../../../adapters/forges/items.ts";
import { addressOf, whyMissing } from "../../../adapters/platform/items.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import { observationsOf } from "../../../adapters/review/examine/observations.ts";
import { findReview, pageOfReviews } from "../../../adapters/review/examine/reviews.ts";
import type { ReviewRow } from "../../../adapters/review/examine/tables.ts";
import { actorOf, authors } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { workLimits } from "../../../core/platform/limits.ts";
import { hasEnded, reviewStatus } from "../../../core/review/examine/review.ts";
import {
  observationView,
  reviewView,
  viewObservation,
  viewReview,
} from "../../../core/review/examine/views.ts";
import type { WorkCommands } from "../../../core/review/intake/state.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { listedReview, withFindings } from "./views.ts";

const quickestLookMs = 15;
const slowestLookMs = 1000;

export async function reachReview(
  { db, workspace }: Scope,
  id: string,
): Promise<ReviewRow | Refusal> {
  return (await findReview(db, workspace.id, id)) ?? whyMissing(db, workspace.id, "review", id);
}

/** Looks again and again, more rarely as time passes, until the review ends or the wait does. */
async function awaitEnd(scope: Scope, id: string, waitMs: number): Promise<ReviewRow | Refusal> {
  for (;;) {
    const review = await reachReview(scope, id);
    const waitedMs = Date.now() - scope.now;
    if (isRefusal(review) || hasEnded(review.status) || waitedMs >= waitMs) return review;
    await scheduler.wait(Math.min(quickestLookMs + waitedMs / 10, slowestLookMs));
  }
}

export const listReviews = operation({
  name: "listReviews",
  method: "GET",
  path: "/reviews",
  summary: "List reviews, newest first",
  access: authors,
  query: pageQuery.extend({ item: z.string().optional(), status: reviewStatus.optional() }),
  reply: pageOf(listedReview),
  async run({ db, workspace, query }) {
    const { data, next } = await pageOfReviews(db, workspace.id, query);
    return { data: await withFindings(db, data), next };
  },
});

export const getReview = operation({
  name: "getReview",
  method: "GET",
  path: "/reviews/{review}",
  summary: "Read a review with its observations, waiting for it to end if asked",
  access: authors,
  query: z.object({ wait: z.coerce.number().min(0).max(workLimits.waitSeconds).default(0) }),
  reply: reviewView.extend({ observations: z.array(observationView) }),
  async run(context) {
    const review = await awaitEnd(context, context.params.review, context.query.wait * 1000);
    if (isRefusal(review)) return review;

    const observations = await observationsOf(context, review);
    return { ...viewReview(review), observations: observations.map(viewObservation) };
  },
});

export const cancelReview = operation({
  name: "cancelReview",
  method: "POST",
  path: "/reviews/{review}/cancel",
  summary: "Stop a review that is not sealed yet",
  access: authors,
  reply: z.null(),
  reach: (context) => reachReview(context, context.params.review),
  async run(context, review) {
    if (review.kind === "scan") {
      return refuse("conflict", "review_is_scan", "Cancel a scan through its own route.");
    }
    const item = await reachItem(context, review.itemId);
    if (isRefusal(item)) return item;

    const send = commandsOf<WorkCommands>(context.env, addressOf(item));
    return send(
      "cancelReview",
      { reviewId: review.id, by: actorOf(context.caller) },
      context.receipt,
    );
  },
});
