import { describeError, isPlatformOutage, logFailure } from "../../../../adapters/platform/log.ts";
import { unwatched } from "../../../../adapters/platform/room.ts";
import { Setback, type Stop } from "../../../../adapters/review/examine/examination/setback.ts";
import { isRefusal } from "../../../../core/platform/api/refusal.ts";
import { backoffMs } from "../../../../core/platform/time.ts";
import { renewEveryMs } from "../../../../core/review/examine/run.ts";

type Failing = Stop | { cause: "fault"; reason: string; detail: string };

export interface Lease {
  /** A refusal means that the task is no longer wanted. */
  renew(): Promise<unknown>;
  fail(failing: Failing): Promise<unknown>;
}

/** Does the work while renewing its lease, and tells the item at once if the work throws. */
export async function underLease(
  lease: Lease,
  work: (signal: AbortSignal) => Promise<void>,
): Promise<void> {
  const ended = new AbortController();
  const renewing = setInterval(async () => {
    // A renewal that is lost is made up for by the next one.
    const reply = await unwatched(() => lease.renew()).catch(() => null);
    if (isRefusal(reply)) ended.abort();
  }, renewEveryMs);

  try {
    await work(ended.signal);
  } catch (error) {
    if (ended.signal.aborted) return;
    ended.abort();
    if (error instanceof Setback) return void (await lease.fail(error.stop));

    logFailure("measure.failed", error);
    const detail = describeError(error);
    await lease.fail(
      isPlatformOutage(error)
        ? { cause: "outage", reason: "platform_unavailable", detail }
        : { cause: "fault", reason: "run_failed", detail },
    );
  } finally {
    clearInterval(renewing);
  }
}

const resendsAtMost = 3;

/** For a command that is safe to repeat, and carries work that was paid for. */
export async function insist<Reply>(send: () => Promise<Reply>): Promise<Reply> {
  for (let resends = 0; resends < resendsAtMost; resends++) {
    try {
      return await send();
    } catch {
      await scheduler.wait(backoffMs(resends, { firstMs: 250 }));
    }
  }
  return send();
}
