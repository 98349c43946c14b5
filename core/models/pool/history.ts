import { dayMs } from "../../platform/time.ts";

/** The pool from `at` until the next point. */
export interface HistoryPoint {
  at: number;
  /** At the end of the span. */
  limit: number;
  /** The most during the span. */
  inFlight: number;
  waiting: number;
  served: number;
  refused: number;
}

const finestSpanMs = 1000;
const mostPoints = 240;
const keptMs = 7 * dayMs;

function merge(earlier: HistoryPoint, later: HistoryPoint): HistoryPoint {
  return {
    at: earlier.at,
    limit: later.limit,
    inFlight: Math.max(earlier.inFlight, later.inFlight),
    waiting: Math.max(earlier.waiting, later.waiting),
    served: earlier.served + later.served,
    refused: earlier.refused + later.refused,
  };
}

/** Adds a reading. A full history halves the detail of its older half, so its size is bounded. */
export function record(history: HistoryPoint[], reading: HistoryPoint): void {
  const last = history.at(-1);
  if (last && reading.at - last.at < finestSpanMs) {
    history[history.length - 1] = merge(last, reading);
    return;
  }

  history.push(reading);
  if (history.length <= mostPoints) return;

  const older = history.splice(0, mostPoints / 2);
  const halved = older.flatMap((point, index) => {
    const next = older[index + 1];
    return index % 2 === 0 && next ? [merge(point, next)] : [];
  });
  history.unshift(...halved.filter(({ at }) => reading.at - at < keptMs));
}
