import { createHash } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { ModelResult } from "../../../../core/models/call.ts";
import { isDelay, type ModelCall, type Prompt } from "../../../../core/models/call.ts";
import type { Model } from "./host.ts";
import { modelSetback } from "./setback.ts";

/** Providers cache no prefix under about 1,024 tokens. */
const shortestCachedCharacters = 4096;
const longestWaitMs = 10_000;
const lookEveryMs = 20;

/**
 * When each prefix was sent, until its answer begins. Only a hint, so memory is enough. It holds no
 * promise, since one that an evicted sandbox made would fail every call that awaited it.
 */
const beingCached = new Map<string, number>();

function prefixKeys(scope: string, { system, messages }: Prompt): string[] {
  const hash = createHash("sha256").update(`${scope}\n${system}`);
  let length = system.length;
  return messages.flatMap(({ text, cache }) => {
    hash.update(text);
    length += text.length;
    return cache && length >= shortestCachedCharacters ? hash.copy().digest("hex") : [];
  });
}

/**
 * A provider can serve a prefix from its cache only once an answer to it has begun, so calls that
 * start together all pay in full. This sends the first at once and holds the others until then.
 */
async function afterSharedPrefix<Result>(
  scope: string,
  prompt: Prompt,
  call: (onStart: () => void) => Promise<Result>,
): Promise<Result> {
  const now = Date.now();
  for (const [key, sentAt] of beingCached)
    if (sentAt + longestWaitMs <= now) beingCached.delete(key);

  const keys = prefixKeys(scope, prompt);
  const ahead = keys.filter((key) => beingCached.has(key));
  const own = keys.filter((key) => !beingCached.has(key));
  for (const key of own) beingCached.set(key, now);
  const onStart = (): void => {
    for (const key of own.splice(0)) beingCached.delete(key);
  };

  while (ahead.some((key) => beingCached.has(key)) && Date.now() < now + longestWaitMs) {
    await sleep(lookEveryMs);
  }
  return call(onStart).finally(onStart);
}

export type Payer = Pick<
  ModelCall,
  "callId" | "subjectId" | "projectId" | "band" | "signal" | "onWaiting"
>;

/** The review model, given the host's way of seeing a call through its pool. */
export function reviewModel(
  callModel: (call: ModelCall) => Promise<ModelResult>,
  payer: Payer,
): Model {
  return {
    async call(prompt, tier) {
      const result = await afterSharedPrefix(`${payer.subjectId} ${tier}`, prompt, (onStart) =>
        callModel({ ...prompt, ...payer, purpose: "review", tier, onStart }),
      );
      if (isDelay(result)) throw modelSetback(result);
      payer.signal?.throwIfAborted();
      return result;
    },
  };
}
