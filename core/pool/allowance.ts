export interface CallSize {
  inputTokens: number;
  /** The most that the call may write, which is what providers set aside when it starts. */
  outputTokens: number;
}

/** Calls, and their sizes, added up. */
export interface Spending extends CallSize {
  requests: number;
}

export type AllowanceKind = "requests" | "tokens" | "input_tokens" | "output_tokens";

/** What one reply's headers said is left of a rate limit. */
export interface Allowance {
  kind: AllowanceKind;
  limit: number;
  remaining: number;
  readAt: number;
  fullAt: number;
}

interface Reading extends Allowance {
  /** All that had been granted, up to and including the call that brought this reading. */
  spent: Spending;
  /** How long one request or token takes to come back. */
  refillMs: number;
  /** An earlier reading that named the same reset, and what remained then. */
  anchor: { fullAt: number; remaining: number };
  /** The allowance comes back all at once at its reset, rather than little by little. */
  fixedWindow: boolean;
}

/** One model's allowances, carried forward from the newest reading of each. */
export interface Allowances {
  spent: Spending;
  readings: Partial<Record<AllowanceKind, Reading>>;
}

const usualWindowMs = 60_000;

export function newAllowances(): Allowances {
  return { spent: { requests: 0, inputTokens: 0, outputTokens: 0 }, readings: {} };
}

function amount(kind: AllowanceKind, { requests, inputTokens, outputTokens }: Spending): number {
  if (kind === "requests") return requests;
  if (kind === "tokens") return inputTokens + outputTokens;
  return kind === "input_tokens" ? inputTokens : outputTokens;
}

/** A call larger than the whole allowance is sent when it is full, and the provider decides. */
function costOf({ kind, limit }: Allowance, { inputTokens, outputTokens }: CallSize): number {
  return Math.min(limit, amount(kind, { requests: 1, inputTokens, outputTokens }));
}

/** When the allowance will hold `wanted`, given what has been granted since it was read. */
function holdsAt(reading: Reading, spent: Spending, wanted: number): number {
  const { kind, remaining, readAt, fullAt, refillMs, fixedWindow } = reading;
  const lacking = wanted - remaining + amount(kind, spent) - amount(kind, reading.spent);
  if (lacking <= 0) return 0;
  return fixedWindow ? fullAt : readAt + lacking * refillMs;
}

/** When every allowance will cover a call of this size. */
export function allowedAt({ readings, spent }: Allowances, size: CallSize): number {
  const times = Object.values(readings).map((each) => holdsAt(each, spent, costOf(each, size)));
  return Math.max(0, ...times);
}

/** Counts a call against the allowances, and returns all that has now been granted. */
export function spend(allowances: Allowances, size: CallSize, now: number): Spending {
  const { spent } = allowances;
  for (const reading of Object.values(allowances.readings)) {
    // A full allowance gains no more by waiting, so the count starts again from it.
    if (holdsAt(reading, spent, reading.limit) > now) continue;
    const times = { readAt: now, fullAt: now + usualWindowMs };
    Object.assign(reading, { ...times, remaining: reading.limit, spent });
  }

  allowances.spent = {
    requests: spent.requests + 1,
    inputTokens: spent.inputTokens + size.inputTokens,
    outputTokens: spent.outputTokens + size.outputTokens,
  };
  return allowances.spent;
}

/** Takes in a reply's headers, unless those of a call that was granted later are already in. */
export function read(allowances: Allowances, told: Allowance[], spent: Spending): void {
  for (const allowance of told) {
    const earlier = allowances.readings[allowance.kind];
    if (earlier && earlier.spent.requests >= spent.requests) continue;

    // Spending moves a bucket's reset later, and leaves a window's where it was.
    const { fullAt, readAt, remaining, limit } = allowance;
    const sameReset = earlier && Math.abs(fullAt - earlier.anchor.fullAt) < 0.1 * (fullAt - readAt);
    const anchor = sameReset ? earlier.anchor : { fullAt, remaining };
    const fixedWindow = (earlier?.fixedWindow ?? false) || anchor.remaining - remaining > limit / 4;
    const refillMs = (fullAt - readAt) / Math.max(1, limit - remaining);
    allowances.readings[allowance.kind] = { ...allowance, spent, refillMs, anchor, fixedWindow };
  }
}

/** Whether a refusal's own headers show that an allowance ran out, and not the provider's room. */
export function ranOut(told: Allowance[], size: CallSize): boolean {
  return told.some((allowance) => allowance.remaining < costOf(allowance, size));
}
