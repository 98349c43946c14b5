import * as z from "zod";
import { timestamp } from "../../platform/api/shapes.ts";
import { feedbackLimits } from "../../platform/limits.ts";
import { citation, type Outcome, outcome } from "../examine/observation.ts";

const onItem = z.object({
  observationId: z.string(),
  itemId: z.string(),
  title: z.string().nullable(),
  url: z.string().nullable(),
  createdAt: timestamp,
});

const remark = onItem.extend({ message: z.string(), citation: citation.nullable() });

const standingView = z
  .object({
    practice: z.string(),
    title: z.string(),
    standing: z.enum(["too_early", "needs_attention", "mixed", "strong"]),
    score: z
      .number()
      .describe("The share of items that met it, from 0 to 1. Recent ones weigh more."),
    trend: z.enum(["improving", "steady", "slipping"]).nullable(),
    history: z.array(onItem.extend({ outcome })).describe("One entry an item, newest first."),
    examples: z.array(remark),
    exampleCount: z.int().describe("How many `examples` there are, also if none is quoted."),
    nextStep: z
      .object({ text: z.string(), items: z.int(), basis: z.array(remark) })
      .nullable()
      .describe("Only where a pattern spans at least two items."),
  })
  .meta({ id: "Standing" });
export type Standing = z.infer<typeof standingView>;

export const practicePageView = z
  .object({
    accounts: z.array(z.string()).describe("The forge logins whose work this covers."),
    practices: z.array(standingView).describe("Those that most need attention come first."),
  })
  .meta({ id: "PracticePage" });
export type PracticePage = z.infer<typeof practicePageView>;

export const standingQuery = z.object({
  practice: z.string().optional().describe("Only this one, by its slug."),
  quotes: z
    .enum(["all", "none"])
    .optional()
    .describe("With `none`, `examples` and `basis` are empty, and a long history is read sooner."),
});
export type StandingQuery = z.infer<typeof standingQuery>;

/** Each item counts for half as much as the one five items newer. */
const halfLifeItems = 5;
const itemsForStanding = 2;
const itemsForTrend = 4;
const trendItems = 5;
const trendStep = 0.2;
const patternItems = 10;
const itemsForPattern = 2;

export interface Mention {
  id: string;
  itemId: string;
  outcome: Outcome;
}

/** One practice's observations about one developer, newest first, reduced to what counts. */
export interface History<Row> {
  /** Each item's newest answer: ten pushes are one piece of work. */
  items: Row[];
  /** The newest miss on each recent item, fixed since or not. Empty unless it is a pattern. */
  pattern: Row[];
}

function onePerItem<Row extends Mention>(rows: Row[]): Row[] {
  return [...Map.groupBy(rows, ({ itemId }) => itemId).values()].flatMap((group) =>
    group.slice(0, 1),
  );
}

export function historyOf<Row extends Mention>(newestFirst: Row[]): History<Row> {
  const items = onePerItem(newestFirst)
    .filter(({ outcome }) => outcome === "met" || outcome === "not_met")
    .slice(0, feedbackLimits.standingItems);
  const recent = new Set(items.slice(0, patternItems).map(({ itemId }) => itemId));
  const misses = newestFirst.filter(
    ({ itemId, outcome }) => outcome === "not_met" && recent.has(itemId),
  );
  const pattern = onePerItem(misses);
  return { items, pattern: isPattern(pattern) ? pattern : [] };
}

export function isPattern(misses: unknown[]): boolean {
  return misses.length >= itemsForPattern;
}

function shareMet(items: Mention[], weightOf = (_age: number) => 1): number {
  const weigh = (counts: (item: Mention) => boolean): number =>
    items.reduce((sum, item, age) => sum + (counts(item) ? weightOf(age) : 0), 0);
  return weigh(({ outcome }) => outcome === "met") / weigh(() => true);
}

function trendOf(items: Mention[]): Standing["trend"] {
  if (items.length < itemsForTrend) return null;
  const size = Math.min(Math.floor(items.length / 2), trendItems);
  const change = shareMet(items.slice(0, size)) - shareMet(items.slice(size, 2 * size));
  if (Math.abs(change) <= trendStep + Number.EPSILON) return "steady";
  return change > 0 ? "improving" : "slipping";
}

/** `items` is newest first, and not empty. */
export function weigh(items: Mention[]): Pick<Standing, "standing" | "score" | "trend"> {
  const score = Math.round(100 * shareMet(items, (age) => 0.5 ** (age / halfLifeItems))) / 100;
  const level = score >= 0.8 ? "strong" : score >= 0.5 ? "mixed" : "needs_attention";
  return {
    standing: items.length < itemsForStanding ? "too_early" : level,
    score,
    trend: trendOf(items),
  };
}
