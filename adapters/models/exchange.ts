import { setTimeout as sleep } from "node:timers/promises";
import { isDeepStrictEqual } from "node:util";
import { dayOf } from "../../core/models/budget.ts";
import type { Delay, ModelCall, ModelResult, Prompt, WaitingFor } from "../../core/models/call.ts";
import type { Effort, Prices, Protocol, Sizes } from "../../core/models/model.ts";
import type { Ending } from "../../core/models/pool/permit.ts";
import type { StopReason } from "../../core/models/pool/stop.ts";
import {
  estimateTokens,
  outputTokensFor,
  promptSize,
  tokensInBytes,
  wasCutToFit,
} from "../../core/models/size.ts";
import { costMicros, noTokens, type Usage, upperBound } from "../../core/models/usage.ts";
import { backoffMs } from "../../core/platform/time.ts";
import { newId } from "../platform/ids.ts";
import { waitingOn } from "../platform/room.ts";
import { PermitHolder, type PoolReach } from "./permits.ts";
import { type Listener, type Sent, send } from "./send.ts";

/** As much of a model's settings as a call needs. */
export interface CalledModel extends Sizes {
  slug: string;
  protocol: Protocol;
  baseUrl: string;
  model: string;
  effort: Effort | null;
  prices: Prices | null;
  poolMaximum: number | null;
}

/** A call at its upper bound, and who pays for it. */
interface Reserved extends Usage, Pick<ModelCall, "subjectId" | "callId" | "purpose"> {
  id: string;
  workspaceId: string;
  projectId: string;
  model: string;
  day: string;
  createdAt: number;
}

/** Whoever makes a call, a workspace or the command line: its keys, its pools and its books. */
export interface Caller<Model extends CalledModel> {
  workspaceId: string;
  apiKey(model: Model): Promise<string | null>;
  pool(model: Model): PoolReach;
  /** False if a budget has no room, and `outdated` if the model is no longer set up like this. */
  reserve(call: Reserved, model: Model): Promise<boolean | "outdated">;
  /** Why not. Null if it is only calls in flight that fill the budget. */
  shortfall?(call: Reserved): Promise<string | null>;
  /** `usage` is null if the provider did not take the call. */
  settle(call: Reserved, usage: Usage | null): Promise<void>;
  onStopped?(model: Model, delay: Delay): Promise<void>;
}

/** One go at a call. The last four statuses say that it was not served, and should go again. */
type Exchanged =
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

/** A call that ended with no usage is estimated. One that broke off may have used its whole bound. */
function usageOf(sent: Sent, bound: Usage, likelyTokens: number, prices: Prices | null): Usage {
  const { tokens } = sent;
  if (tokens && tokens !== "unknown") {
    return { ...tokens, costMicros: costMicros(tokens, prices), known: true };
  }
  if (!("text" in sent)) return bound;

  const written = estimateTokens(sent.text) + tokensInBytes(sent.thoughtLength);
  const outputTokens =
    sent.status === "truncated" ? bound.outputTokens : Math.min(written, bound.outputTokens);
  const estimate = { ...noTokens, inputTokens: likelyTokens, outputTokens };
  return { ...estimate, costMicros: costMicros(estimate, prices), known: false };
}

function resultOf(sent: Sent, usage: Usage, model: CalledModel, prompt: Prompt): Exchanged {
  if (sent.status === "refused") return { status: "refused" };
  if ("text" in sent) {
    const { status, text } = sent;
    if (!usage.known || !wasCutToFit(prompt, usage.inputTokens)) {
      return { status, text, usage, model: model.slug };
    }
    const detail = `The provider read only ${usage.inputTokens} of about ${promptSize(prompt).likely} tokens. Raise its context, or lower the model's contextTokens.`;
    return { status: "context_too_long", detail };
  }

  const { status, detail } = sent;
  return isStop(status) ? { status, detail, retryAfterMs: retryMs[status] } : { status, detail };
}

/**
 * Takes a permit, reserves the call's upper bound, streams it, and settles both. The reservation
 * comes after the permit, so that a call lost while it waits is never charged.
 */
async function exchange<Model extends CalledModel>(
  caller: Caller<Model>,
  model: Model,
  call: ModelCall,
  since: number,
): Promise<Exchanged> {
  const { workspaceId } = caller;
  const { band, signal, subjectId, callId, purpose } = call;
  const size = promptSize(call);
  const outputTokens = outputTokensFor(model, call);
  const apiKey = await caller.apiKey(model);

  const id = newId("call");
  const asked = { id, workspaceId, model: model.model, band, since, maximum: model.poolMaximum };
  const ticket = { ...asked, inputTokens: size.likely, outputTokens };
  const permit = new PermitHolder(caller.pool(model), ticket);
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
    const reserved = !signal?.aborted && (await caller.reserve(reservation, model));
    if (reserved === "outdated") return { status: "waiting" };
    if (reserved) {
      call.onWaiting?.(null);
      sent = await send({ ...model, apiKey }, { ...call, maxOutputTokens: outputTokens }, listener);
    }
  } finally {
    // Before settling, so that the next call's reservation does not wait behind this one's write.
    await permit.release(sent ? endingOf(sent) : { status: "unused" });
  }
  if (!sent) {
    if (signal?.aborted) return { status: "waiting" };
    const detail = await caller.shortfall?.(reservation);
    return detail
      ? { status: "budget", detail, retryAfterMs: budgetRetryMs }
      : { status: "budget_reserved" };
  }

  const usage = usageOf(sent, bound, size.likely, model.prices);
  await caller.settle(reservation, sent.tokens && usage);
  return resultOf(sent, usage, model, call);
}

/** A failed request is sent this many times in all. Refusals are not counted: the pool paces those. */
const tries = 3;
const poolTries = 8;

const jitteredMs = (failures: number): number =>
  backoffMs(failures, { firstMs: 100, longestMs: 15_000 }) * (0.5 + Math.random() / 2);

/**
 * Sees a call through on one model. `reload` gives that model's settings afresh after each long
 * wait, so that a new key, a new maximum or its removal reaches calls that are already in line.
 * Its first answer may be an old one, since the reservation checks it.
 */
export async function seeThrough<Model extends CalledModel>(
  caller: Caller<Model>,
  reload: () => Promise<Model | undefined>,
  original: ModelCall,
  since = Date.now(),
): Promise<ModelResult & { spoke: boolean }> {
  const failures = { provider: 0, pool: 0, budget: 0 };
  const { signal, onText, onWaiting } = original;
  const pause = (ms: number) => waitingOn(sleep(ms, null, { signal })).catch(() => null);
  let spoke = false;
  let waitingFor: WaitingFor | null = null;
  const call: ModelCall = {
    ...original,
    onText(text) {
      if (onText?.(text)) spoke = true;
      return spoke;
    },
    onWaiting(reason) {
      if (reason !== waitingFor) onWaiting?.(reason);
      waitingFor = reason;
    },
  };

  for (let model = await reload(); model && !signal?.aborted; ) {
    const result = await waitingOn(exchange(caller, model, call, since));
    if (result.status !== "pool_unreachable") failures.pool = 0;

    switch (result.status) {
      case "refused":
        continue;
      case "waiting":
        model = await reload();
        continue;
      case "budget_reserved":
        call.onWaiting?.("budget");
        await pause(jitteredMs(++failures.budget));
        continue;
      case "pool_unreachable":
        if (++failures.pool < poolTries) await pause(jitteredMs(failures.pool));
        else throw new Error("the call pool cannot be reached");
        continue;
      case "stopped": {
        const stopped = model;
        model = await reload();
        if (!isDeepStrictEqual(model, stopped)) continue;
        await caller.onStopped?.(stopped, result.delay);
        return { ...result.delay, spoke };
      }
      case "quota":
      case "misconfigured":
        await caller.onStopped?.(model, result);
        return { ...result, spoke };
      case "outage":
      case "broken_stream":
        if (spoke || ++failures.provider >= tries) return { ...result, spoke };
        await pause(jitteredMs(failures.provider));
        continue;
      default:
        return { ...result, spoke };
    }
  }
  return signal?.aborted
    ? { status: "cancelled", detail: "The call was cancelled.", spoke }
    : { status: "no_model", detail: `No model is assigned for ${call.purpose}.`, spoke };
}
