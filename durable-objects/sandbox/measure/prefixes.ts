import { createHash } from "node:crypto";
import type { Prompt } from "../../../core/models/call.ts";

/** Providers cache no prefix under about 1,024 tokens. */
const shortestCachedCharacters = 4096;
const longestWaitMs = 10_000;

/** Prefixes that a call has sent, until its answer begins. Only a hint, so memory is enough. */
const beingCached = new Map<string, Promise<void>>();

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
export async function afterSharedPrefix<Result>(
  scope: string,
  prompt: Prompt,
  call: (onStart: () => void) => Promise<Result>,
): Promise<Result> {
  const keys = prefixKeys(scope, prompt);
  const ahead = keys.flatMap((key) => beingCached.get(key) ?? []);
  const own = keys.filter((key) => !beingCached.has(key));

  const { promise: begun, resolve } = Promise.withResolvers<void>();
  for (const key of own) beingCached.set(key, begun);
  const onStart = (): void => {
    for (const key of own.splice(0)) beingCached.delete(key);
    resolve();
  };

  if (ahead.length > 0) {
    const patience = new AbortController();
    const waited = scheduler.wait(longestWaitMs, { signal: patience.signal }).catch(() => {});
    await Promise.race([Promise.all(ahead), waited]);
    patience.abort();
  }
  return call(onStart).finally(onStart);
}
