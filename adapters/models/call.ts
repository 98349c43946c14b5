import { shortfall } from "../../core/models/budget.ts";
import { isAnswer, isDelay, type ModelCall, type ModelResult } from "../../core/models/call.ts";
import { promptSize } from "../../core/models/size.ts";
import type { Usage } from "../../core/models/usage.ts";
import type { Env } from "../platform/bindings.ts";
import type { Database } from "../platform/database.ts";
import { decrypt } from "../platform/encryption.ts";
import { logFailure } from "../platform/log.ts";
import { type Caller, seeThrough } from "./exchange.ts";
import { tellBudgetSpent, tellModelStopped, warnOfBudgets } from "./notices.ts";
import { poolObject } from "./pools.ts";
import { balancesOf } from "./records/budgets.ts";
import { servingModels } from "./records/models.ts";
import { type Reservation, reserve, settle } from "./records/usage.ts";
import type { ModelRow } from "./tables.ts";

export interface CallContext {
  env: Env;
  db: Database;
  workspaceId: string;
}

/** Calls in flight hold their upper bounds, so a budget that they fill will soon have room again. */
async function shortfallOf(
  { env, db }: CallContext,
  reservation: Reservation,
): Promise<string | null> {
  const { workspaceId, projectId, createdAt, inputTokens, outputTokens, costMicros } = reservation;
  for (const balance of await balancesOf(db, workspaceId, createdAt, projectId)) {
    const detail = shortfall(balance, { tokens: inputTokens + outputTokens, costMicros });
    if (!detail) continue;

    await tellBudgetSpent(env, workspaceId, balance, detail);
    return detail;
  }
  return null;
}

/** A reservation whose write failed may have been made all the same, so it is given back. */
async function reserveSurely({ db }: CallContext, reservation: Reservation): Promise<boolean> {
  try {
    return await reserve(db, reservation);
  } catch (error) {
    await settle(db, reservation, null).catch(() => null);
    throw error;
  }
}

/** An answer that has been paid for is not thrown away over its bookkeeping. */
async function settleQuietly(
  { env, db, workspaceId }: CallContext,
  reservation: Reservation,
  usage: Usage | null,
): Promise<void> {
  const write = () => settle(db, reservation, usage);
  await write()
    .catch(write)
    .then(
      (balances) => warnOfBudgets(env, workspaceId, balances),
      (error: unknown) => logFailure("usage.not_settled", error, { workspaceId }),
    );
}

/** Sees a call through on one of a workspace's models. */
export function callOn(
  context: CallContext,
  reload: () => Promise<ModelRow | undefined>,
  call: ModelCall,
  since?: number,
): Promise<ModelResult & { spoke: boolean }> {
  const { env, workspaceId } = context;
  const workspace: Caller<ModelRow> = {
    workspaceId,
    apiKey: async ({ encryptedApiKey }) => encryptedApiKey && decrypt(env, encryptedApiKey),
    pool: ({ poolId }) => ({
      open: () => poolObject(env, poolId),
      onLost: (error) => logFailure("pool.unreachable", error, { poolId }),
    }),
    reserve: (reserved) => reserveSurely(context, reserved),
    shortfall: (reserved) => shortfallOf(context, reserved),
    settle: (reserved, usage) => settleQuietly(context, reserved, usage),
    onStopped: (model, delay) => tellModelStopped(env, model, delay),
  };
  return seeThrough(workspace, reload, call, since);
}

/**
 * Calls the workspace's model for a purpose, through its pool and within its budgets. While that
 * model is out of service, its fallback answers.
 */
export async function callModel(context: CallContext, call: ModelCall): Promise<ModelResult> {
  let serving: ModelRow[] = [];
  const choice = (rank: number) => async (): Promise<ModelRow | undefined> => {
    serving = await servingModels(context.db, context.workspaceId, call.purpose, call.tier);
    return serving[rank];
  };

  const { spoke, ...first } = await callOn(context, choice(0), call);
  if (!isDelay(first) || first.status === "budget" || spoke) return first;

  // Some servers cut a prompt that is too long, and say nothing.
  const [, fallback] = serving;
  if (!fallback || promptSize(call).likely > fallback.contextTokens) return first;

  const { spoke: fallbackSpoke, ...second } = await callOn(context, choice(1), call);
  return isAnswer(second) || fallbackSpoke || second.status === "cancelled" ? second : first;
}
