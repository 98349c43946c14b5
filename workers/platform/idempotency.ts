import { commitAll, violates } from "../../adapters/platform/database.ts";
import { findReceipt, storeReceipt } from "../../adapters/platform/receipts.ts";
import { isRefusal, type Receipt, refuse } from "../../core/platform/api/refusal.ts";
import type { Visit } from "./operation.ts";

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
