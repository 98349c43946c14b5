import { blobKey } from "../../../adapters/blobs/blobs.ts";
import { isWithholding } from "../../../core/admission/admit.ts";
import { digestOf } from "../../../core/digests/digest.ts";
import { type Answer, isAnswer } from "../../../core/models/call.ts";
import type { Model } from "./exchange.ts";
import type { Site } from "./site.ts";

/**
 * A call that takes many prompts is staged only at its end. This keeps each answer in R2, so that
 * the run after an outage or a crash pays only for the prompts that were left.
 */
export function remembering({ env, workspaceId }: Site, model: Model): Model {
  const { reviewId } = model;
  if (!reviewId) return model;

  return {
    ...model,
    async call(prompt, tier) {
      const key = blobKey({
        workspaceId,
        shelf: "sources",
        digest: digestOf([reviewId, tier, prompt]),
      });
      const kept = await env.BLOBS.get(key);
      if (kept) return kept.json<Answer>();

      const result = await model.call(prompt, tier);
      // Failing to keep an answer is no reason to lose it.
      if (!isWithholding(result) && isAnswer(result))
        await env.BLOBS.put(key, JSON.stringify(result)).catch(() => null);
      return result;
    },
  };
}
