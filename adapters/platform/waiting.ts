import { AsyncLocalStorage } from "node:async_hooks";
import { setTimeout as sleep } from "node:timers/promises";
import type { Steps } from "../../core/sandboxes/steps.ts";

export type WaitWatcher = <Value>(wait: Promise<Value>) => Promise<Value>;

export const waitWatcher = new AsyncLocalStorage<WaitWatcher>();

/** Marks a wait for somebody else. If the server stops during it, the waiter is not to blame. */
export function waitingOn<Value>(wait: Promise<Value>): Promise<Value> {
  return waitWatcher.getStore()?.(wait) ?? wait;
}

/** Lets other requests run. Awaiting a promise that is already settled does not. */
export function giveWay(): Promise<void> {
  return sleep(1);
}

export async function paced<Result>(steps: Steps<Result>): Promise<Result> {
  for (let step = steps.next(); ; step = steps.next()) {
    if (step.done) return step.value;
    await giveWay();
  }
}
