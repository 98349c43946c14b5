import type { CallPoolObject } from "../../core/models/pool/permit.ts";
import { derivedId } from "../../core/platform/digest.ts";
import type { Env } from "../platform/bindings.ts";
import { stubOf } from "../platform/objects.ts";

/**
 * One pool for each endpoint and credential, so that only someone who holds a key can reach its
 * pool. The deployment's secret is mixed in, or the id would confirm a guess at the key.
 */
export function poolIdOf(env: Env, baseUrl: string, apiKey: string | null): string {
  return derivedId("pool", env.ASSAY_SECRET_KEY, baseUrl.replace(/\/v1$/, ""), apiKey);
}

export function poolObject(env: Env, poolId: string): CallPoolObject {
  return stubOf(env, "CALL_POOLS", poolId);
}
