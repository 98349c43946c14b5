import * as z from "zod";
import { minuteMs } from "../../platform/time.ts";
import type { HistoryPoint } from "./history.ts";
import type { StopView } from "./stop.ts";

/** A mean of the first samples, and from then on a moving one that forgets. */
export interface Average {
  value: number;
  samples: number;
}

const memory = 24;

export function newAverage(): Average {
  return { value: 0, samples: 0 };
}

export function blend(average: Average, sample: number): void {
  average.samples = Math.min(average.samples + 1, memory);
  average.value += (sample - average.value) / average.samples;
}

export const band = z.enum(["interactive", "batch", "background"]);
export type Band = z.infer<typeof band>;

const riseAfterMs = 30_000;

/** Background work rises as it waits. Nothing rises into the interactive band. */
export function bandAfter(asked: Band, waitedMs: number): Band {
  return asked === "background" && waitedMs >= riseAfterMs ? "batch" : asked;
}

/** How long after an interactive call the reserve is still held. */
export const reserveHeldMs = 10 * minuteMs;

/** A quarter of the limit, rounded up, but never the last permit. */
export function reserveOf(limit: number): number {
  return Math.min(Math.ceil(limit / 4), limit - 1);
}

export interface PoolStatus {
  limit: number;
  /** Each model's own. */
  limits: { model: string; limit: number }[];
  /** The part of the limit that is held for interactive calls now. */
  reserve: number;
  inFlight: number;
  waiting: Record<Band, number>;
  cooldownUntil: number | null;
  stops: (StopView & { model: string })[];
  history: HistoryPoint[];
}
