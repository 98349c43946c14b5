import * as z from "zod";

/** Whose word it is. A report is written by the repository's code, which the attempt may change. */
export const reportedBy = z.enum(["forge", "repository_code", "review", "person"]);
export type ReportedBy = z.infer<typeof reportedBy>;

export const rungName = z.enum(["named", "passed", "failed_before", "touches", "notices"]);
export type RungName = z.infer<typeof rungName>;

export const rungTitles: Record<RungName, string> = {
  named: "A check is named",
  passed: "It ran and passed at this head",
  failed_before: "It was seen failing before the code existed",
  touches: "It touches the changed lines",
  notices: "It notices when they break",
};

export const rung = z.object({
  name: rungName,
  answer: z.enum(["yes", "no", "not_known"]),
  detail: z.string(),
  /** Null when nothing was reported, and for `named`, which is read from the frozen words. */
  reportedBy: reportedBy.nullable(),
  /** Digests of the evidence that the answer rests on. */
  evidence: z.array(z.string()),
});
export type Rung = z.infer<typeof rung>;

export const reading = z.enum([
  "no_check",
  "not_run",
  "failed",
  "passed_on_base",
  "passed_unproven",
  "passed_proven",
]);
export type Reading = z.infer<typeof reading>;

/** How far the evidence goes for one criterion. */
export const criterionLadder = z
  .object({
    /** From 1, in the order of the frozen words. */
    criterion: z.int(),
    text: z.string(),
    check: z.string().nullable(),
    reading,
    /** The rungs, in words. */
    summary: z.string(),
    /** All five, in order. */
    rungs: z.array(rung),
    /** Some of the tests that the check matched or, when it matched none, the nearest names. */
    matched: z.array(z.string()),
    nearMatches: z.array(z.string()),
    flags: z.array(
      z.object({
        code: z.enum(["test_changed", "harness_changed", "passed_after_retry", "partly_skipped"]),
        detail: z.string(),
      }),
    ),
  })
  .meta({ id: "CriterionLadder" });
export type CriterionLadder = z.infer<typeof criterionLadder>;
