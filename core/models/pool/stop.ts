import * as z from "zod";

/** Why a model takes no calls for now. None of these says anything about its capacity. */
export const stopReason = z.enum(["quota", "misconfigured", "outage"]);
export type StopReason = z.infer<typeof stopReason>;

/** Once `until` has passed, one call at a time is let through until one is served. */
export interface Stop {
  reason: StopReason;
  detail: string;
  /** Whose call met it. */
  workspaceId: string;
  until: number;
  lengthMs: number;
}

const lengths: Record<StopReason, { firstMs: number; longestMs: number }> = {
  quota: { firstMs: 60_000, longestMs: 600_000 },
  misconfigured: { firstMs: 30_000, longestMs: 600_000 },
  outage: { firstMs: 2000, longestMs: 60_000 },
};

/** One failure is bad luck. This many, with no call served between them, are an outage. */
export const failuresInAnOutage = 5;

/** The stop after a failure. Calls that were already in flight when it began do not lengthen it. */
export function stopAfter(
  earlier: Stop | null,
  { reason, detail, workspaceId }: Omit<Stop, "until" | "lengthMs">,
  now: number,
): Stop {
  const same = earlier?.reason === reason ? earlier : null;
  if (same && now < same.until) return same;

  const { firstMs, longestMs } = lengths[reason];
  const lengthMs = same ? Math.min(2 * same.lengthMs, longestMs) : firstMs;
  return { reason, detail, workspaceId, until: now + lengthMs, lengthMs };
}

export type StopView = Pick<Stop, "reason" | "detail" | "until">;

/** A provider's message may quote the prompt, so only the workspace that sent it is told. */
export function viewStop({ reason, detail, until, workspaceId }: Stop, askerId?: string): StopView {
  const plain = `The provider turned away another workspace's call to this model (${reason}).`;
  return { reason, until, detail: askerId === workspaceId ? detail : plain };
}
