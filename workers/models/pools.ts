import * as z from "zod";
import { poolObject } from "../../adapters/models/pools.ts";
import { modelsOf, setPoolMaximum } from "../../adapters/models/records/models.ts";
import type { ModelRow } from "../../adapters/models/tables.ts";
import { band } from "../../core/models/pool/statistics.ts";
import { stopReason } from "../../core/models/pool/stop.ts";
import { admins } from "../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal } from "../../core/platform/api/refusal.ts";
import { iso, pageOf, timestamp } from "../../core/platform/api/shapes.ts";
import { modelLimits } from "../../core/platform/limits.ts";
import { audit, operation, type Scope } from "../platform/operation.ts";

const poolView = z
  .object({
    id: z.string(),
    models: z.array(z.string()).describe("This workspace's models in the pool."),
    limit: z.int().describe("The calls in flight that the pool has learned to allow."),
    limits: z.record(z.string(), z.int()).describe("The same for each model that has been called."),
    maximum: z.int().nullable().describe("The most that this workspace's admin allows it."),
    reserve: z.int().describe("The part of the limit held for interactive calls now."),
    inFlight: z.int(),
    waiting: z.record(band, z.int()),
    cooldownUntil: timestamp.nullable(),
    stops: z.array(
      z.object({ model: z.string(), reason: stopReason, detail: z.string(), retryAt: timestamp }),
    ),
    history: z
      .array(
        z.object({
          at: timestamp,
          limit: z.int(),
          inFlight: z.int(),
          waiting: z.int(),
          served: z.int(),
          refused: z.int(),
        }),
      )
      .describe("Oldest first. Older points cover longer spans, and idle time has none."),
  })
  .meta({ id: "Pool" });
export type PoolView = z.infer<typeof poolView>;

async function viewPool(
  { env, workspace, now }: Scope,
  id: string,
  own: ModelRow[],
): Promise<PoolView> {
  const status = await poolObject(env, id).status(workspace.id);
  const { limit, reserve, inFlight, waiting } = status;
  return {
    id,
    models: own.map(({ slug }) => slug),
    limit,
    limits: Object.fromEntries(
      own.flatMap(({ slug, model }) =>
        status.limits.filter((each) => each.model === model).map((each) => [slug, each.limit]),
      ),
    ),
    maximum: own[0]?.poolMaximum ?? null,
    reserve,
    inFlight,
    waiting,
    cooldownUntil: iso(status.cooldownUntil),
    stops: own.flatMap(({ slug, model }) =>
      status.stops
        .filter((stop) => stop.model === model)
        .map(({ reason, detail, until }) => ({
          model: slug,
          reason,
          detail,
          retryAt: iso(Math.max(until, now)),
        })),
    ),
    history: status.history.map((point) => ({ ...point, at: iso(point.at) })),
  };
}

/** A pool is reached only through a model of the workspace's own: by its id, or by that model's. */
async function reachPool(
  { db, workspace }: Scope,
  name: string,
): Promise<{ id: string; own: ModelRow[] } | Refusal> {
  const all = await modelsOf(db, workspace.id);
  const id = all.find((model) => [model.poolId, model.slug, model.id].includes(name))?.poolId;
  return id ? { id, own: all.filter(({ poolId }) => poolId === id) } : notFound("pool", name);
}

export const listPools = operation({
  name: "listPools",
  method: "GET",
  path: "/pools",
  summary: "Show each call pool's limit, load, cooldown and history",
  access: admins,
  reply: pageOf(poolView),
  async run(context) {
    const all = await modelsOf(context.db, context.workspace.id);
    const pools = [...Map.groupBy(all, ({ poolId }) => poolId)];
    const data = await Promise.all(pools.map(([id, own]) => viewPool(context, id, own)));
    return { data, next: null };
  },
});

export const getPool = operation({
  name: "getPool",
  method: "GET",
  path: "/pools/{pool}",
  summary: "Show one call pool, named by its id or by a model in it",
  access: admins,
  reply: poolView,
  async run(context) {
    const pool = await reachPool(context, context.params.pool);
    return isRefusal(pool) ? pool : viewPool(context, pool.id, pool.own);
  },
});

export const updatePool = operation({
  name: "updatePool",
  method: "PATCH",
  path: "/pools/{pool}",
  summary: "Set the most calls that this workspace may have in flight in a pool",
  access: admins,
  body: z.strictObject({ maximum: z.int().min(1).max(modelLimits.callsInFlight).nullable() }),
  reply: poolView,
  reach: (context) => reachPool(context, context.params.pool),
  async run(context, pool) {
    const { db, workspace, body, commit } = context;
    return commit(
      [
        setPoolMaximum(db, workspace.id, pool.id, body.maximum),
        audit(context, "pool.updated", pool.id, body),
      ],
      { ...(await viewPool(context, pool.id, pool.own)), ...body },
    );
  },
});
