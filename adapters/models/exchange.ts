import { dayOf, shortfall } from "../../core/models/budget.ts";
import type { Delay, ModelCall, ModelResult } from "../../core/models/call.ts";
import type { Ending } from "../../core/models/pool/permit.ts";
import type { StopReason } from "../../core/models/pool/stop.ts";
import { promptSize, wasCutToFit } from "../../core/models/size.ts";
import { costMicros, type Usage, upperBound } from "../../core/models/usage.ts";
import type { Env } from "../platform/bindings.ts";
import type { Database } from "../platform/database.ts";
import { decrypt } from "../platform/encryption.ts";
import { newId } from "../platform/ids.ts";
import { logFailure } from "../platform/log.ts";
import { tellBudgetSpent, warnOfBudgets } from "./notices.ts";
import { PermitHolder } from "./pools.ts";
import { balancesOf } from "./records/budgets.ts";
import { type Reservation, reserve, settle } from "./records/usage.ts";
import { type Listener, type Sent, send } from "./send.ts";
import type { ModelRow } from "./tables.ts";

export interface CallContext {
  env: Env;
  db: Database;
  workspaceId: string;
}

/** One go at a call. The last four statuses say that it was not served, and should go again. */
export type Exchanged =
  | ModelResult
  | { status: "stopped"; delay: Delay }
  | { status: "waiting" | "refused" | "pool_unreachable" | "budget_reserved" };

const budgetRetryMs = 60_000;
const retryMs = { quota: 60_000, misconfigured: 30_000, outage: 5000 };

const isStop = (status: string): status is StopReason => status in retryMs;

function endingOf(sent: Sent): Ending {
  if ("text" in sent) return { status: "served" };
  if (sent.status === "refused") return sent;

  const { status, detail } = sent;
  return isStop(status) ? { status, detail } : { status: "unused" };
}

function resultOf(sent: Sent, usage: Usage, model: ModelRow, likelyTokens: number): Exchanged {
  if (sent.status === "refused") return { status: "refused" };
  if ("text" in sent) {
    const { status, text, toolCalls } = sent;
    if (!usage.known || !wasCutToFit(likelyTokens, usage.inputTokens)) {
      return { status, text, toolCalls, usage, model: model.slug };
    }
    const detail = `The provider read only ${usage.inputTokens} of about ${likelyTokens} tokens. Raise its context, or lower the model's contextTokens.`;
    return { status: "context_too_long", detail };
  }

  const { status, detail } = sent;
  return isStop(status) ? { status, detail, retryAfterMs: retryMs[status] } : { status, detail };
}

/** Calls in flight hold their upper bounds, so a budget that they fill will soon have room again. */
async function overBudget({ env, db }: CallContext, reservation: Reservation): Promise<Exchanged> {
  const { workspaceId, projectId, createdAt, inputTokens, outputTokens, costMicros } = reservation;
  for (const balance of await balancesOf(db, workspaceId, createdAt, projectId)) {
    const detail = shortfall(balance, { tokens: inputTokens + outputTokens, costMicros });
    if (!detail) continue;

    await tellBudgetSpent(env, workspaceId, balance, detail);
    return { status: "budget", detail, retryAfterMs: budgetRetryMs };
  }
  return { status: "budget_reserved" };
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

/**
 * Takes a permit, reserves the call's upper bound, streams it, and settles both. The reservation
 * comes after the permit, so that a call lost while it waits is never charged.
 */
export async function exchange(
  context: CallContext,
  model: ModelRow,
  call: ModelCall,
  since: number,
): Promise<Exchanged> {
  const { env, workspaceId } = context;
  const { band, signal, subjectId, callId, purpose } = call;
  const size = promptSize(call);
  const outputTokens = Math.min(call.maxOutputTokens, model.maxOutputTokens);
  const apiKey = model.encryptedApiKey && (await decrypt(env, model.encryptedApiKey));

  const id = newId("call");
  const asked = { id, workspaceId, model: model.model, band, since, maximum: model.poolMaximum };
  const ticket = { ...asked, inputTokens: size.likely, outputTokens };
  const permit = new PermitHolder(env, model.poolId, ticket);
  const decision = await permit.acquire(() => call.onWaiting?.("capacity"), signal);
  if (!decision) return { status: "pool_unreachable" };
  if (decision.status === "waiting") return { status: "waiting" };
  if (decision.status === "stopped") {
    const { reason, detail, until } = decision;
    const retryAfterMs = Math.max(1000, until - Date.now());
    return { status: "stopped", delay: { status: reason, detail, retryAfterMs } };
  }

  const createdAt = Date.now();
  const bound = upperBound(size.atMost, outputTokens, model.prices);
  const payer = { workspaceId, projectId: call.projectId ?? "", subjectId, callId, purpose };
  const made = { id, model: model.slug, day: dayOf(createdAt), createdAt };
  const reservation = { ...bound, ...payer, ...made };
  const listener: Listener = {
    signal,
    onText: (text) => call.onText?.(text),
    onFirstToken(firstToken) {
      permit.reportFirstToken(firstToken);
      call.onStart?.();
    },
  };

  let sent: Sent | undefined;
  try {
    if (!signal?.aborted && (await reserveSurely(context, reservation))) {
      call.onWaiting?.(null);
      sent = await send({ ...model, apiKey }, { ...call, maxOutputTokens: outputTokens }, listener);
    }
  } finally {
    // Before settling, so that the next call's reservation does not wait behind this one's write.
    await permit.release(sent ? endingOf(sent) : { status: "unused" });
  }
  if (!sent) return signal?.aborted ? { status: "waiting" } : overBudget(context, reservation);

  const { tokens } = sent;
  const usage =
    tokens === null || tokens === "unknown"
      ? bound
      : { ...tokens, costMicros: costMicros(tokens, model.prices), known: true };
  await settleQuietly(context, reservation, tokens && usage);
  return resultOf(sent, usage, model, size.likely);
}
