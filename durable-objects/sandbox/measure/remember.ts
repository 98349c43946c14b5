import { eq, sql } from "drizzle-orm";
import { blobKey } from "../../../adapters/blobs/blobs.ts";
import { items } from "../../../adapters/records/items/tables.ts";
import { reviews } from "../../../adapters/records/reviews/tables.ts";
import { isWithholding } from "../../../core/admission/admit.ts";
import { digestOf } from "../../../core/digests/digest.ts";
import { type Answer, isAnswer } from "../../../core/models/call.ts";
import type { Model } from "./exchange.ts";
import type { Place, Site } from "./site.ts";

/** The event that a review's item is reviewing. It outlasts a split of the review, and not an erasure. */
async function occasionOf({ db }: Place, reviewId: string): Promise<string | null> {
  const row = await db
    .select({ eventId: sql<string | null>`${items.state} ->> '$.review.eventId'` })
    .from(reviews)
    .innerJoin(items, eq(items.id, reviews.itemId))
    .where(eq(reviews.id, reviewId))
    .get();
  return row?.eventId ?? null;
}

/**
 * A call that takes many prompts is staged only at its end. This keeps each answer in R2, so that
 * the run after an outage or a crash pays only for the prompts that were left.
 */
export function remembering(site: Site, model: Model): Model {
  const { env, workspaceId } = site;
  const { reviewId } = model;
  if (!reviewId) return model;

  return {
    ...model,
    async call(prompt, tier) {
      const occasion = await occasionOf(site, reviewId);
      const digest = digestOf([occasion ?? reviewId, tier, prompt]);
      const key = blobKey({ workspaceId, shelf: "sources", digest });
      const kept = await env.BLOBS.get(key);
      if (kept) return kept.json<Answer>();

      const result = await model.call(prompt, tier);
      if (isWithholding(result) || !isAnswer(result)) return result;

      // Failing to keep an answer is no reason to lose it.
      const stillWanted = await occasionOf(site, reviewId).catch(() => null);
      if (stillWanted) await env.BLOBS.put(key, JSON.stringify(result)).catch(() => null);
      return result;
    },
  };
}
