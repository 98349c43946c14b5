import { forgeFor } from "../../adapters/connections/open.ts";
import type { Env } from "../../adapters/platform/bindings.ts";
import type { Database } from "../../adapters/records/database.ts";
import { assignedModel } from "../../adapters/records/models/models.ts";
import { effectivePractices } from "../../adapters/records/practices/practices.ts";
import type { Project } from "../../adapters/records/projects/tables.ts";
import type { Refusal } from "../../core/api/refusal.ts";
import type { BackfillPlan } from "../../core/backfills/backfill.ts";
import { forgeRefusal, isForgeFailure } from "../../core/forges/failure.ts";
import type { WorkQuery } from "../../core/forges/forge.ts";
import { selects } from "../../core/practices/selects.ts";
import { estimateReviewTokens } from "../../core/prompts/estimate.ts";
import { costMicros } from "../../core/usage/usage.ts";

async function estimate(
  db: Database,
  { workspaceId, id }: Project,
  kind: BackfillPlan["kind"],
  count: number,
): Promise<BackfillPlan["estimate"]> {
  const model = await assignedModel(db, workspaceId, "review");
  if (!model) return { tokens: 0, costUsd: 0 };

  const practices = await effectivePractices(db, workspaceId, id);
  const one = estimateReviewTokens(
    practices.filter(({ definition }) => selects(definition, { kind, draft: false }, "requested")),
  );
  const micros = costMicros({ ...one, cachedTokens: 0, cacheWriteTokens: 0 }, model.prices);
  return {
    tokens: (one.inputTokens + one.outputTokens) * count,
    costUsd: micros === null ? null : (micros * count) / 1_000_000,
  };
}

/** The most recently changed work that the query finds, and what reviewing it would cost. */
export async function planBackfill(
  env: Env,
  db: Database,
  project: Project,
  query: WorkQuery,
  limit: number,
): Promise<Omit<BackfillPlan, "origin"> | Refusal> {
  const forge = await forgeFor(env, db, project);
  if (isForgeFailure(forge)) return forgeRefusal(forge);

  const found = new Set<number>();
  for (let page: number | null = 1; page !== null && found.size < limit; ) {
    const listed = await forge.listWork({ ...query, page });
    if (isForgeFailure(listed)) return forgeRefusal(listed);
    for (const { number } of listed.records) if (number !== null) found.add(number);
    page = listed.nextPage;
  }

  const { kind } = query;
  const numbers = [...found].slice(0, limit);
  return { kind, numbers, estimate: await estimate(db, project, kind, numbers.length) };
}
