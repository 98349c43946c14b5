import { dollars } from "../platform/wording.ts";

export const defaultMonthlyTokens = 50_000_000;
export const defaultDailyReviewsPerItem = 20;

/** A month's caps. Null is no cap. */
interface Caps {
  monthlyTokens: number | null;
  monthlyCostMicros: number | null;
}

/** One budget against what this month's ended calls have used. */
export interface Balance extends Caps {
  /** Empty for the whole workspace. */
  projectId: string;
  tokens: number;
  costMicros: number;
}

export interface Amount {
  tokens: number;
  costMicros: number | null;
}

/** Days and months are UTC: `2027-01-31` and `2027-01`. */
export function dayOf(time: number): string {
  return new Date(time).toISOString().slice(0, 10);
}

export function monthOf(time: number): string {
  return dayOf(time).slice(0, 7);
}

export const microsPerDollar = 1_000_000;

/** The larger share of either cap that ended calls have used. */
export function shareUsed(balance: Balance): number {
  const share = (used: number, cap: number | null): number =>
    cap === null ? 0 : cap === 0 ? 1 : used / cap;
  return Math.max(
    share(balance.tokens, balance.monthlyTokens),
    share(balance.costMicros, balance.monthlyCostMicros),
  );
}

/** Why a call would not fit even if every call in flight turned out to be free, or null. */
export function shortfall(balance: Balance, call: Amount): string | null {
  const { monthlyTokens, monthlyCostMicros, tokens } = balance;
  const whose = balance.projectId === "" ? "The workspace's" : "The project's";
  if (monthlyTokens !== null && tokens + call.tokens > monthlyTokens) {
    return `${whose} budget of ${monthlyTokens} tokens a month has ${Math.max(0, monthlyTokens - tokens)} left, and a call may need ${call.tokens}.`;
  }
  if (monthlyCostMicros === null) return null;

  const amount = (micros: number): string =>
    dollars(Math.max(0, micros) / microsPerDollar, { exact: true });
  const budget = `${whose} budget of ${amount(monthlyCostMicros)} a month`;
  if (call.costMicros === null) return `${budget} cannot be kept: the model has no prices.`;

  const left = monthlyCostMicros - balance.costMicros;
  if (call.costMicros <= left) return null;
  return `${budget} has ${amount(left)} left, and a call may need ${amount(call.costMicros)}.`;
}
