import { Cron } from "croner";
import { type Refusal, refuseField } from "../../platform/api/refusal.ts";
import { hourMs } from "../../platform/time.ts";

const roundsChecked = 30;

interface Timing {
  cron: string;
  timezone: string;
}

function parse({ cron, timezone }: Timing): Cron {
  return new Cron(cron, { timezone, mode: "5-part" });
}

export function nextRound(timing: Timing, after: number): number | null {
  return parse(timing).nextRun(new Date(after))?.getTime() ?? null;
}

export function checkTiming(timing: Timing, now: number): Refusal | null {
  const invalid = (why: string): Refusal => refuseField("cron", why);
  try {
    new Date(now).toLocaleString("en", { timeZone: timing.timezone });
  } catch {
    const why = `"${timing.timezone}" is no time zone. Give one such as Europe/Paris.`;
    return refuseField("timezone", why);
  }

  let rounds: number[];
  try {
    rounds = parse(timing).nextRuns(roundsChecked, new Date(now)).map(Number);
  } catch (error) {
    return invalid(error instanceof Error ? error.message : "cannot be read");
  }

  if (rounds.length === 0) return invalid("names no moment that will ever come");
  const crowded = rounds.slice(1).some((at, index) => at - (rounds[index] ?? 0) < hourMs);
  return crowded ? invalid("a schedule runs at most once an hour") : null;
}
