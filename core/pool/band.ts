import * as z from "zod";

export const band = z.enum(["interactive", "batch", "background"]);
export type Band = z.infer<typeof band>;

export const riseAfterMs = 30_000;

/** Background work rises as it waits. Nothing rises into the interactive band. */
export function bandAfter(asked: Band, waitedMs: number): Band {
  return asked === "background" && waitedMs >= riseAfterMs ? "batch" : asked;
}

/** How long after an interactive call the reserve is still held. */
export const reserveHeldMs = 10 * 60_000;

/** A quarter of the limit, rounded up, but never the last permit. */
export function reserveOf(limit: number): number {
  return Math.min(Math.ceil(limit / 4), limit - 1);
}
