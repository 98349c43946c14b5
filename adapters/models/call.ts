import { setTimeout as sleep } from "node:timers/promises";
import {
  isAnswer,
  isDelay,
  type ModelCall,
  type ModelResult,
  type WaitingFor,
} from "../../core/models/call.ts";
import { promptSize } from "../../core/models/size.ts";
import { backoffMs } from "../../core/platform/time.ts";
import { waitingOn } from "../platform/room.ts";
import { type CallContext, exchange } from "./exchange.ts";
import { tellModelStopped } from "./notices.ts";
import { servingModels } from "./records/models.ts";
import type { ModelRow } from "./tables.ts";

/** A failed request is sent this many times in all. Refusals are not counted: the pool paces those. */
const tries = 3;
const poolTries = 8;

const jitteredMs = (failures: number): number =>
  backoffMs(failures, { firstMs: 100, longestMs: 15_000 }) * (0.5 + Math.random() / 2);

/**
 * Sees a call through on one model. `reload` gives that model's settings afresh after each long
 * wait, so that a new key, a new maximum or its removal reaches calls that are already in line.
 */
export async function callOn(
  context: CallContext,
  reload: () => Promise<ModelRow | undefined>,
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
      spoke = onText !== undefined;
      onText?.(text);
    },
    onWaiting(reason) {
      if (reason !== waitingFor) onWaiting?.(reason);
      waitingFor = reason;
    },
  };

  for (let model = await reload(); model && !signal?.aborted; ) {
    const result = await waitingOn(exchange(context, model, call, since));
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
      case "stopped":
        await tellModelStopped(context.env, model, result.delay);
        return { ...result.delay, spoke };
      case "quota":
      case "misconfigured":
        await tellModelStopped(context.env, model, result);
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
