import { feedbackLimits } from "../platform/limits.ts";
import { backoffMs } from "../platform/time.ts";
import {
  type ActionOrder,
  type ActionReport,
  type ActionStatus,
  type Copies,
  hasLanded,
} from "./action.ts";

/** A sender that has not started its request this long after recording it must not start it. */
export const startWithinMs = 5000;

/** By then a request has started, timed out, and been given up by the forge as well. */
export const canLandForMs = 60_000;

const slowestRetryMs = 300_000;
const looksForIds = 10;

export interface Progress {
  status: ActionStatus;
  reason: string | null;
  detail: string | null;
  sends: number;
  stalls: number;
  copies: Copies;
  sentAt: number | null;
  nextAt: number | null;
  settledAt: number | null;
}

function lacksIds(order: ActionOrder, copies: Copies): boolean {
  return order.type === "notes" && order.notes.some(({ name }) => !copies[name]);
}

/** The one place where an action that was sent becomes one that may be sent again. */
export function afterReport(
  action: Progress & { order: ActionOrder },
  report: ActionReport,
  now: number,
): Progress {
  const { status, sends, sentAt } = action;
  // A send that may have landed is looked for promptly, however long it took to get there.
  const stalls = status === "sending" && report.result !== "refused" ? 0 : action.stalls;
  const copies = { ...action.copies, ...("copies" in report ? report.copies : {}) };
  const pauseMs = backoffMs(stalls, { firstMs: 1000, longestMs: slowestRetryMs });
  const kept = { sends, sentAt, copies, stalls: stalls + 1, reason: null, detail: null };
  const wait = (next: ActionStatus, nextAt: number | null, cause = {}): Progress => ({
    ...kept,
    ...cause,
    status: next,
    nextAt,
    settledAt: null,
  });
  const end = (next: ActionStatus, cause = {}): Progress => ({
    ...wait(next, null, cause),
    settledAt: now,
  });

  // The forge's word that notes landed is final, even while it does not list them yet.
  if (hasLanded(status) || report.result === "landed") {
    const looksAgain = lacksIds(action.order, copies) && stalls < looksForIds;
    return { ...end("published"), nextAt: looksAgain ? now + pauseMs : null };
  }

  // Only its own sender can say that a request was not made, and that sender is gone.
  if (status === "unconfirmed" && (report.result === "refused" || report.result === "withheld")) {
    return wait("unconfirmed", now + pauseMs, { reason: report.reason });
  }

  switch (report.result) {
    case "withheld":
      return end("withheld", { reason: report.reason });

    case "absent": {
      const provableAt = (sentAt ?? 0) + canLandForMs;
      if (report.lookedAt < provableAt) {
        return wait("unconfirmed", Math.min(now + pauseMs, provableAt), {
          reason: "not_seen_yet",
        });
      }
      const cause = { reason: "never_landed", detail: "Readback proved that it did not land." };
      return sends < feedbackLimits.sends ? wait("pending", now, cause) : end("failed", cause);
    }

    case "unknown":
    case "refused": {
      const { reason, detail, retryAfterMs } = report;
      const nextAt = retryAfterMs === null ? null : now + Math.max(retryAfterMs, pauseMs);
      if (report.result === "unknown") return wait("unconfirmed", nextAt, { reason, detail });

      const spent =
        status === "sending" && reason !== "rate_limited" && sends >= feedbackLimits.sends;
      if (nextAt === null || spent) return end("failed", { reason, detail });
      return wait("pending", nextAt, { reason, detail });
    }

    case "found":
      return end("reconciled");
  }
}
