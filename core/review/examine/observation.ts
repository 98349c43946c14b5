import * as z from "zod";
import { account } from "../../forges/record.ts";
import { exemption } from "../../platform/diffs/diff.ts";

export const outcome = z.enum(["met", "not_met", "does_not_apply", "could_not_determine"]);
export type Outcome = z.infer<typeof outcome>;

/** Worst first. */
export const severity = z.enum(["critical", "major", "minor", "trivial"]);
export type Severity = z.infer<typeof severity>;

/** What each severity means. The prompt and the manual both give these words. */
export const severityMeanings: Record<Severity, string> = {
  critical: "Loses or corrupts data, opens a security hole, or stops the product for most users.",
  major: "Gives a wrong result, a crash, a hang or a leak in use that is to be expected.",
  minor: "Goes wrong only in rare cases or with small harm, wastes work, or misleads a reader.",
  trivial: "Does no harm when it runs, and is still worth a moment to mend.",
};

export function severityRank(level: Severity): number {
  return severity.options.indexOf(level);
}

export const citation = z
  .object({
    /** The kind of source that holds the quote. */
    source: z.string(),
    /** A file's path, or for a source that is not a file its name, such as `description`. */
    path: z.string(),
    startLine: z.int(),
    endLine: z.int(),
    quote: z.string(),
    /** In a diff: `old` for removed lines, which are numbered as in the base. */
    side: z.enum(["new", "old"]).optional(),
    /** Set when all the lines lie in one hunk of the diff, so that a note can sit on them. */
    anchor: z
      .object({
        oldPath: z.string(),
        /** The numbers of the last cited line on each side; null on the side that lacks it. */
        oldLine: z.int().nullable(),
        newLine: z.int().nullable(),
      })
      .optional(),
  })
  .meta({ id: "Citation" });
export type Citation = z.infer<typeof citation>;

const lineage = z.enum(["new", "unchanged", "updated", "absent"]);

const admittedProblem = z.object({
  /** Stays the same when the lines move. Unique within an observation. */
  identity: z.string(),
  severity,
  message: z.string(),
  trigger: z.string().optional().describe("The input or state that brings a defect out."),
  effect: z.string().optional().describe("What then happens."),
  suggestion: z.string().optional(),
  fix: z
    .string()
    .optional()
    .describe("Replaces the whole lines of the first citation. An empty one deletes them."),
  /** The first is where the problem is. */
  citations: z.array(citation),
});
export type AdmittedProblem = z.infer<typeof admittedProblem>;

export const problem = admittedProblem.extend({ lineage }).meta({ id: "ObservedProblem" });
export type Problem = z.infer<typeof problem>;

const example = z.object({ message: z.string(), citations: z.array(citation) });
export type Example = z.infer<typeof example>;

/** A problem that a model proposed and a second call refuted. It is recorded, and never said. */
export const refutedClaim = z
  .object({
    message: z.string(),
    citations: z.array(citation),
    reason: z.string(),
    evidence: z.array(citation).describe("The lines that refute it."),
  })
  .meta({ id: "RefutedClaim" });
export type RefutedClaim = z.infer<typeof refutedClaim>;

/** Changed files that a model settled together. A later review need not ask about them again. */
const settledPart = z.object({
  /** By path, a digest of the file's patch and of those that its review rested on. */
  files: z.record(z.string(), z.string()),
  /** The other files that the model read or quoted. */
  consulted: z.array(z.string()),
});
export type SettledPart = z.infer<typeof settledPart>;

/** What was read and what was not, as Assay measured it. */
export const coverage = z.object({
  complete: z.boolean(),
  /** The files that were read. Lineage calls a problem absent only under complete coverage. */
  filesRead: z.int(),
  unread: z.array(z.object({ path: z.string(), reason: z.string() })),
  exemptions: z.array(exemption).optional(),
});
export type Coverage = z.infer<typeof coverage>;

/** A candidate that admission let through. The seal makes it an observation. */
export const admitted = z.object({
  outcome,
  summary: z.string(),
  problems: z.array(admittedProblem),
  refuted: z.array(refutedClaim).optional(),
  examples: z.array(example),
  openQuestions: z.array(z.string()),
  coverage,
  /** By source kind. The observation stays current while these do. */
  readFingerprints: z.record(z.string(), z.string()),
  settled: z.array(settledPart).optional(),
  measuredBy: z.enum(["script", "model"]),
  /** The person in the role that the practice is about. */
  developer: account.nullable(),
});
export type Admitted = z.infer<typeof admitted>;
