import * as z from "zod";
import { timestamp } from "../api/shapes.ts";
import { citation, outcome } from "../reviews/observation.ts";

const onItem = z.object({
  observationId: z.string(),
  itemId: z.string(),
  title: z.string().nullable(),
  url: z.string().nullable(),
  createdAt: timestamp,
});

const remark = onItem.extend({ message: z.string(), citation: citation.nullable() });

export const standingView = z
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
