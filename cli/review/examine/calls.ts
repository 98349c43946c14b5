import { type Caller, seeThrough } from "../../../adapters/models/exchange.ts";
import { LivePool } from "../../../adapters/models/permits.ts";
import type { Model } from "../../../adapters/review/examine/examination/host.ts";
import { reviewModel } from "../../../adapters/review/examine/examination/prefixes.ts";
import type { ModelCall, ModelResult } from "../../../core/models/call.ts";
import { Pool } from "../../../core/models/pool/pool.ts";
import type { Usage } from "../../../core/models/usage.ts";
import type { LocalModel } from "./model.ts";

/** One pool for each endpoint, however many examinations the process runs. */
const pools = new Map<string, { pool: LivePool; calls: number }>();

/** The model, paced by the pool's own rules and held to no budget. `used` gains what each call used. */
export function lendModel(model: LocalModel, subjectId: string, used: Usage[]): Model {
  const shared = pools.get(model.baseUrl) ?? { pool: new LivePool(new Pool()), calls: 0 };
  pools.set(model.baseUrl, shared);

  const caller: Caller<LocalModel> = {
    workspaceId: "local",
    apiKey: async () => model.apiKey,
    pool: () => ({ open: () => shared.pool }),
    reserve: async () => true,
    settle: async (_, usage) => void (usage && used.push(usage)),
  };
  const callModel = (call: ModelCall): Promise<ModelResult> => {
    shared.calls += 1;
    return seeThrough(caller, async () => model, call).finally(() => {
      if (--shared.calls === 0) shared.pool.rest();
    });
  };
  return reviewModel(callModel, { callId: subjectId, subjectId, projectId: null, band: "batch" });
}
