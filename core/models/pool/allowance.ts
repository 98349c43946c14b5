export interface CallSize {
  inputTokens: number;
  /** The most that the call may write, which is what providers set aside when it starts. */
  outputTokens: number;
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
  /** When the call that brought it was granted. */
  grantedAt: number;
  /** An earlier reading that named the same reset, and what remained then. */
  anchor: { fullAt: number; remaining: number };
  /** The allowance comes back all at once at its reset, rather than little by little. */
  fixedWindow: boolean;
}

/** The newest reading of each of one model's allowances. */
export type Readings = Partial<Record<AllowanceKind, Reading>>;

/** Calls granted this close together may reach the provider in either order. */
const reorderMs = 100;
/**
 * A provider may count more tokens than we do, and would then refuse every call once. A margin
 * only leaves some of a bucket standing. A window would lose it at every reset, so has less.
 */
const tokenMargin = { bucket: 1.5, window: 1.15 };

/** A call larger than the whole allowance is sent when it is full, and the provider decides. */
function costOf({ kind, limit }: Allowance, size: CallSize, margin: number): number {
  const { inputTokens, outputTokens } = size;
  const tokens = inputTokens + outputTokens;
  const counted = { tokens, input_tokens: inputTokens, output_tokens: outputTokens };
  return Math.min(limit, kind === "requests" ? 1 : margin * counted[kind]);
}

/** When the allowance will hold this much. Never, if that is more than it can. */
function holdsAt(reading: Reading, wanted: number): number {
  const { limit, remaining, readAt, fullAt, fixedWindow } = reading;
  if (wanted <= remaining) return 0;
  if (wanted > limit) return Number.POSITIVE_INFINITY;
  if (fixedWindow) return fullAt;
  return readAt + ((fullAt - readAt) * (wanted - remaining)) / (limit - remaining);
}

/** When every allowance will cover these calls: the next one, and those that no reading counts yet. */
export function allowedAt(readings: Readings, calls: () => CallSize[]): number {
  const times = Object.values(readings).map((reading) => {
    const margin = reading.fixedWindow ? tokenMargin.window : tokenMargin.bucket;
    const wanted = calls().reduce((sum, call) => sum + costOf(reading, call, margin), 0);
    return holdsAt(reading, wanted);
  });
  return Math.max(0, ...times);
}

function newer(earlier: Reading | undefined, allowance: Allowance, grantedAt: number): Reading {
  const { fullAt, readAt, remaining, limit } = allowance;
  const fresh = { ...allowance, grantedAt, anchor: { fullAt, remaining } };
  if (!earlier) return { ...fresh, fixedWindow: false };

  // Spending moves a bucket's reset later, and leaves a window's where it was.
  const { anchor } = earlier;
  const sameReset = Math.abs(fullAt - anchor.fullAt) < 0.1 * (fullAt - readAt);
  const spentMeanwhile = sameReset ? anchor.remaining - remaining : 0;
  const fixedWindow = earlier.fixedWindow || spentMeanwhile > limit / 4;

  const inOrder = Math.abs(grantedAt - earlier.grantedAt) > reorderMs;
  const emptier =
    sameReset && fixedWindow ? remaining < earlier.remaining : fullAt > earlier.fullAt;
  const newest = (inOrder ? grantedAt > earlier.grantedAt : emptier) ? fresh : earlier;
  return { ...newest, fixedWindow, ...(sameReset && { anchor }) };
}

/** Takes in a reply's headers, unless those of a call that reached the provider later are in. */
export function read(readings: Readings, told: Allowance[], grantedAt: number): void {
  for (const allowance of told) {
    readings[allowance.kind] = newer(readings[allowance.kind], allowance, grantedAt);
  }
}

/** Whether a refusal's own headers show that an allowance ran out, and not the provider's room. */
export function ranOut(told: Allowance[], size: CallSize): boolean {
  return told.some(
    (allowance) => allowance.remaining < costOf(allowance, size, tokenMargin.bucket),
  );
}
