import { backoffMs } from "../platform/time.ts";

/** A question that an item keeps putting to a sandbox. Only the newest asking is answered. */
export interface Poll {
  /** Counts the askings. */
  number: number;
  /** When to ask next or, while an answer is awaited, when to send the same asking again. */
  dueAt: number | null;
  awaited: boolean;
  /** Something changed while the sandbox was looking, so its answer may already be old. */
  outdated: boolean;
  /** Answers in a row that called for another asking with nothing to prompt it. */
  idle: number;
}

export const resending = { firstMs: 30_000 };
const firstPauseMs = 2000;

export function newPoll(dueAt: number | null, number = 0): Poll {
  return { number, dueAt, awaited: false, outdated: false, idle: 0 };
}

export function prompted(poll: Poll, now: number): Poll {
  return poll.awaited ? { ...poll, outdated: true } : { ...poll, dueAt: now, idle: 0 };
}

/** The sender sets `dueAt`. */
export function asked(poll: Poll): Poll {
  const number = poll.awaited ? poll.number : poll.number + 1;
  return { ...poll, number, awaited: true };
}

/** `again` bounds the pause before the next asking, which doubles. Null ends the asking. */
export function answered(
  poll: Poll,
  now: number,
  again: { longestPauseMs: number; notAfter?: number } | null,
): Poll {
  if (poll.outdated) return newPoll(now, poll.number);
  if (!again) return newPoll(null, poll.number);

  const pauseMs = backoffMs(poll.idle, { firstMs: firstPauseMs, longestMs: again.longestPauseMs });
  const dueAt = Math.min(now + pauseMs, again.notAfter ?? Infinity);
  return { ...newPoll(dueAt, poll.number), idle: poll.idle + 1 };
}
