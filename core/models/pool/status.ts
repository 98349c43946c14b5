import type { HistoryPoint } from "./history.ts";
import type { Band } from "./statistics.ts";
import type { StopView } from "./stop.ts";

export interface PoolStatus {
  limit: number;
  /** The part of the limit that is held for interactive calls now. */
  reserve: number;
  inFlight: number;
  waiting: Record<Band, number>;
  cooldownUntil: number | null;
  stops: (StopView & { model: string })[];
  history: HistoryPoint[];
}
