import { isDeepStrictEqual } from "node:util";
import { shortfall } from "../../core/models/budget.ts";
import { isAnswer, isDelay, type ModelCall, type ModelResult } from "../../core/models/call.ts";
import { promptSize } from "../../core/models/size.ts";
import type { Usage } from "../../core/models/usage.ts";
import type { Env } from "../platform/bindings.ts";
import { type Database, read } from "../platform/database.ts";
import { decrypt } from "../platform/encryption.ts";
import { logFailure } from "../platform/log.ts";
import { type Caller, seeThrough } from "./exchange.ts";
import { tellBudgetSpent, tellModelStopped, warnOfBudgets } from "./notices.ts";
import { poolObject } from "./pools.ts";
import { balancesOf } from "./records/budgets.ts";
import { type Lineup, lineupReading, servingIn } from "./records/models.ts";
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
async function reserveSurely(
  { db }: CallContext,
  reservation: Reservation,
  stands: (lineup: Lineup) => boolean,
): Promise<boolean | "outdated"> {
  try {
    const lineup = await reserve(db, reservation);
    if (!lineup || stands(lineup)) return lineup !== null;
  } catch (error) {
    await settle(db, reservation, null).catch(() => null);
    throw error;
  }
  await settle(db, reservation, null);
  return "outdated";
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

/** Sees a call through on one of a workspace's models, if it still `stands` when the call is reserved. */
export function callOn(
  context: CallContext,
  reload: () => Promise<ModelRow | undefined>,
  call: ModelCall,
  since?: number,
  stands = (_model: ModelRow, _lineup: Lineup): boolean => true,
): Promise<ModelResult & { spoke: boolean }> {
  const { env, workspaceId } = context;
  const workspace: Caller<ModelRow> = {
    workspaceId,
    apiKey: async ({ encryptedApiKey }) => encryptedApiKey && decrypt(env, encryptedApiKey),
    pool: ({ poolId }) => ({
      open: () => poolObject(env, poolId),
      onLost: (error) => logFailure("pool.unreachable", error, { poolId }),
    }),
    reserve: (reserved, model) =>
      reserveSurely(context, reserved, (lineup) => stands(model, lineup)),
    shortfall: (reserved) => shortfallOf(context, reserved),
    settle: (reserved, usage) => settleQuietly(context, reserved, usage),
    onStopped: (model, delay) => tellModelStopped(env, model, delay),
  };
  return seeThrough(workspace, reload, call, since);
}

/**
 * Calls the workspace's model for a purpose, through its pool and within its budgets. While that
 * model is out of service, its fallback answers. `known` spares the first read, and is kept up to date.
 */
export async function callModel(
  context: CallContext,
  call: ModelCall,
  known: { lineup?: Lineup } = {},
): Promise<ModelResult> {
  const { db, workspaceId } = context;
  const choice = (rank: number): ModelRow | undefined =>
    known.lineup && servingIn(known.lineup, call.purpose, call.tier)[rank];

  function callChoice(rank: number): ReturnType<typeof callOn> {
    let loads = 0;
    async function reload(): Promise<ModelRow | undefined> {
      if (loads++ > 0 || !choice(rank))
        known.lineup = await read(db, lineupReading(db, workspaceId));
      return choice(rank);
    }
    return callOn(context, reload, call, undefined, (model, lineup) => {
      known.lineup = lineup;
      return isDeepStrictEqual(model, choice(rank));
    });
  }

  const { spoke, ...first } = await callChoice(0);
  if (!isDelay(first) || first.status === "budget" || spoke) return first;

  // Some servers cut a prompt that is too long, and say nothing.
  const fallback = choice(1);
  if (!fallback || promptSize(call).likely > fallback.contextTokens) return first;

  const { spoke: fallbackSpoke, ...second } = await callChoice(1);
  return isAnswer(second) || fallbackSpoke || second.status === "cancelled" ? second : first;
}
