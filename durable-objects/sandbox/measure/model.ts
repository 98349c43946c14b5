import { callModel } from "../../../adapters/models/call.ts";
import { isDelay, type ModelCall } from "../../../core/models/call.ts";
import type { Model } from "./exchange.ts";
import { modelSetback } from "./setback.ts";
import type { Site } from "./site.ts";

export type Payer = Pick<ModelCall, "callId" | "subjectId" | "band" | "signal" | "onWaiting">;

/** The workspace's review model, reached through its call pool. */
export function reviewModel(site: Site, payer: Payer): Model {
  return {
    async call(prompt, tier) {
      const { projectId } = site;
      const result = await callModel(site, {
        ...prompt,
        ...payer,
        projectId,
        purpose: "review",
        tier,
      });
      if (isDelay(result)) throw modelSetback(result);
      payer.signal?.throwIfAborted();
      return result;
    },
  };
}
