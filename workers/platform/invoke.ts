import { commitAll, violates } from "../../adapters/platform/database.ts";
import { findReceipt, storeReceipt } from "../../adapters/platform/receipts.ts";
import { principalOf } from "../../core/platform/access.ts";
import {
  isRefusal,
  parseInput,
  type Receipt,
  type Refusal,
  refuse,
} from "../../core/platform/api/refusal.ts";
import type { DeploymentOperation, Input, Operation, Scope, Visit } from "./operation.ts";

/** What a caller brings, not yet checked. */
export interface RawInput {
  params?: Record<string, string>;
  query?: unknown;
  body?: unknown;
  request?: Request;
  receipt?: Receipt;
}

export function checkAccess(declared: Pick<Operation, "access">, scope: Scope): Refusal | null {
  const principal = principalOf(scope.caller);
  if (declared.access.includes(principal)) return null;

  const detail = `This needs one of: ${declared.access.join(", ")}. The caller is: ${principal}.`;
  return refuse("forbidden", "forbidden", detail, { allowed: declared.access });
}

function inputOf<Path, Query, Body>(
  declared: Pick<Operation<Path, Query, Body>, "query" | "body">,
  { env, db }: Visit,
  { params = {}, request, receipt, ...raw }: RawInput,
): Input<Path, Query, Body> | Refusal {
  const query = declared.query && parseInput(declared.query, raw.query ?? {}, "query");
  if (isRefusal(query)) return query;
  const body = declared.body && parseInput(declared.body, raw.body === undefined ? {} : raw.body);
  if (isRefusal(body)) return body;

  return {
    params: params as Input<Path, Query, Body>["params"],
    query: query?.value as Query,
    body: body?.value as Body,
    request,
    receipt,
    async commit(statements, reply, refusals = {}) {
      try {
        await commitAll(db, [...statements, ...(await storeReceipt(env, db, receipt, reply))]);
        return reply;
      } catch (error) {
        const broken = Object.entries(refusals).find(([rule]) => violates(error, rule));
        if (broken) return broken[1];
        throw error;
      }
    },
  };
}

/** Runs an operation for a caller. The API and the console both come through here. */
export async function invoke<Path, Query, Body, Reply>(
  declared: Operation<Path, Query, Body, Reply>,
  scope: Scope,
  raw: RawInput = {},
): Promise<Reply | Refusal> {
  const input = checkAccess(declared, scope) ?? inputOf<Path, Query, Body>(declared, scope, raw);
  return isRefusal(input) ? input : declared.run({ ...scope, ...input });
}

/** Runs an operation outside any workspace. Whoever calls this has checked its `access`. */
export async function invokeOnDeployment<Path, Query, Body, Reply>(
  declared: DeploymentOperation<Path, Query, Body, Reply>,
  visit: Visit,
  raw: RawInput = {},
): Promise<Reply | Refusal> {
  const input = inputOf<Path, Query, Body>(declared, visit, raw);
  return isRefusal(input) ? input : declared.run({ ...visit, ...input });
}

const keyReused = refuse(
  "unprocessable",
  "idempotency_key_reused",
  "This Idempotency-Key was first sent with a different request.",
);

/** Runs a request at most once for its key, and gives each repeat the first reply. */
export async function once(
  { env, db }: Visit,
  receipt: Receipt,
  run: () => Promise<unknown>,
): Promise<unknown> {
  const replay = async (): Promise<{ reply: unknown } | undefined> => {
    const stored = await findReceipt(env, db, receipt.id);
    const reused = stored && stored.requestDigest !== receipt.requestDigest;
    return reused ? { reply: keyReused } : stored;
  };

  const earlier = await replay();
  if (earlier) return earlier.reply;

  // A failure or a refusal may mean that a twin request won, or that our own batch did commit.
  const outcome = await run().then(
    (reply) => ({ reply }),
    (error: unknown) => ({ error }),
  );
  const stored = await replay();
  if (stored) return stored.reply;
  if ("error" in outcome) throw outcome.error;

  // The effect had no single batch to hold the receipt. An empty reply had no effect at all.
  const { reply } = outcome;
  if (reply !== null && !isRefusal(reply) && !(reply instanceof Response)) {
    await commitAll(db, await storeReceipt(env, db, receipt, reply)).catch((error: unknown) => {
      if (!violates(error, "receipts.id")) throw error;
    });
  }
  return reply;
}
