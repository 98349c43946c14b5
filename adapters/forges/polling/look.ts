import { type Answer, type ForgeFailure, isForgeFailure } from "../../../core/forges/failure.ts";
import type { Forge } from "../../../core/forges/forge.ts";
import type { PollResult } from "../../../core/forges/polling.ts";
import type { ProjectPlace } from "../../../core/forges/record.ts";
import type { AddressedEvent } from "../../../core/forges/webhooks.ts";
import type { Env } from "../../platform/bindings.ts";
import type { Database, Statement } from "../../platform/database.ts";
import { ForgeError } from "../http/errors.ts";

/** One poll in progress. Its steps only read: they leave here what a real poll would then do. */
export interface Look {
  env: Env;
  db: Database;
  forge: Forge;
  place: ProjectPlace & { projectId: string };
  now: number;
  events: AddressedEvent[];
  statements: Statement[];
  result: PollResult;
}

/** Ends the step on a failure. What earlier steps found is still acted on. */
export async function need<Value>(answer: Answer<Value>): Promise<Value> {
  const value = await answer;
  if (isForgeFailure(value)) throw new ForgeError(value);
  return value;
}

/** Something that these credentials will never be shown, such as issues that are turned off. */
export function isHidden({ failed }: ForgeFailure): boolean {
  return failed === "not_found" || failed === "forbidden" || failed === "too_large";
}

/** Null for what is hidden, so that one piece of work cannot hold up all the others. */
export async function ifShown<Value>(answer: Answer<Value>): Promise<Value | null> {
  const value = await answer;
  return isForgeFailure(value) && isHidden(value) ? null : need(Promise.resolve(value));
}
