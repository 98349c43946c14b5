import * as z from "zod";
import { counted } from "../platform/wording.ts";

/** Whose word it is. A report is written by the repository's code, which the attempt may change. */
export const reportedBy = z.enum(["forge", "repository_code", "review", "person"]);
export type ReportedBy = z.infer<typeof reportedBy>;

export const rungName = z.enum(["named", "passed", "failed_before", "touches", "notices"]);
type RungName = z.infer<typeof rungName>;

export const rungTitles: Record<RungName, string> = {
  named: "A check is named",
  passed: "It ran and passed at this head",
  failed_before: "It was seen failing before the code existed",
  touches: "It touches the changed lines",
  notices: "It notices when they break",
};

const rung = z.object({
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
        code: z.enum([
          "test_changed",
          "harness_changed",
          "passed_after_retry",
          "partly_skipped",
          "agents_choice",
        ]),
        detail: z.string(),
      }),
    ),
  })
  .meta({ id: "CriterionLadder" });
export type CriterionLadder = z.infer<typeof criterionLadder>;

type Climbed = Pick<CriterionLadder, "reading" | "rungs" | "flags">;

/** The detail of `notices`. Signed records hold these counts nowhere else, so its form is fixed. */
export function breakagesNoticed(noticed: number, tried: number): string {
  return `It noticed ${noticed} of ${counted(tried, "breakage")} of the changed lines.`;
}

/** Such as "missed 2 of 5 breakages". Null if none was tried. */
function breakagesMissed(rungs: Rung[]): string | null {
  const detail = rungs.find(({ name }) => name === "notices")?.detail ?? "";
  const [, noticed, tried] = /^It noticed (\d+) of (\d+) breakage/.exec(detail)?.map(Number) ?? [];
  if (noticed === undefined || tried === undefined) return null;
  return `missed ${tried - noticed} of ${counted(tried, "breakage")}`;
}

function readingFor({ reading, rungs, flags }: Climbed): [Reading, string] {
  const answer = (wanted: RungName): Rung["answer"] | undefined =>
    rungs.find(({ name }) => name === wanted)?.answer;

  if (answer("named") === "no") return ["no_check", "no check is named"];
  if (answer("passed") !== "yes") {
    return reading === "failed" ? ["failed", "failed"] : ["not_run", "not seen to run"];
  }
  // Whatever else it notices, such a check cannot tell the change from its absence.
  if (answer("failed_before") === "no") {
    return ["passed_on_base", "passed, but passes without the change too"];
  }

  // A test that fails by itself now and then proves nothing by having failed.
  const steady = !flags.some(({ code }) => code === "passed_after_retry");
  if (steady && answer("failed_before") === "yes") {
    return ["passed_proven", "passed, and seen to fail without the change"];
  }
  if (steady && answer("notices") === "yes") {
    return ["passed_proven", "passed, and seen to fail when a changed line is broken"];
  }
  return ["passed_unproven", "passed, but unproven"];
}

/**
 * Gives a criterion the reading and the sentence that follow from its rungs. Of the reading that it
 * came with, only `failed` is taken on trust, since the rungs do not tell a failure from a skip.
 */
export function readFromRungs<Criterion extends Climbed>(
  criterion: Criterion,
): Criterion & Pick<CriterionLadder, "summary"> {
  const [reading, words] = readingFor(criterion);
  const missed = reading.startsWith("passed") && breakagesMissed(criterion.rungs);
  const told = missed ? `${words} (${missed})` : words;
  const summary = isAgentsChoice(criterion) ? `${told}; the agent chose this check` : told;
  return { ...criterion, reading, summary };
}

export function isAgentsChoice({ flags }: Pick<CriterionLadder, "flags">): boolean {
  return flags.some(({ code }) => code === "agents_choice");
}

/** The rungs above `named`, for a terminal. */
export function rungLines({ rungs }: Pick<CriterionLadder, "rungs">): string[] {
  return rungs
    .slice(1)
    .map(
      ({ name, answer, detail }) => `  ${rungTitles[name]}: ${answer.replace("_", " ")}. ${detail}`,
    );
}
