import { callModel } from "../../../adapters/models/call.ts";
import { isDelay, type ModelCall } from "../../../core/models/call.ts";
import type { Model } from "./exchange.ts";
import { afterSharedPrefix } from "./prefixes.ts";
import { modelSetback } from "./setback.ts";
import type { Site } from "./site.ts";

export type Payer = Pick<ModelCall, "callId" | "subjectId" | "band" | "signal" | "onWaiting">;

/** The workspace's review model, reached through its call pool. */
export function reviewModel(site: Site, payer: Payer): Model {
  return {
    async call(prompt, tier) {
      const order = {
        ...prompt,
        ...payer,
        projectId: site.projectId,
        purpose: "review" as const,
        tier,
      };
      const result = await afterSharedPrefix(`${payer.subjectId} ${tier}`, prompt, (onStart) =>
        callModel(site, { ...order, onStart }),
      );
      if (isDelay(result)) throw modelSetback(result);
      payer.signal?.throwIfAborted();
      return result;
    },
  };
}
