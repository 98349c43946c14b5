import * as z from "zod";
import { slug, timestamp } from "../../platform/api/shapes.ts";
import { scanLimits } from "../../platform/limits.ts";
import { outcome, problem } from "../examine/observation.ts";
import { reviewOrigin, reviewStatus } from "../examine/review.ts";
import { entries } from "../practices/definition.ts";

export const scanOrder = z.strictObject({
  practices: z
    .array(slug)
    .min(1)
    .max(100)
    .optional()
    .describe("By default, all that are on for files."),
  paths: entries.optional().describe("Globs. By default, every file."),
  budgetTokens: z.int().min(0).default(scanLimits.defaultBudgetTokens),
  force: z.boolean().optional().describe("Measure even the files that have not changed."),
  ref: z.string().min(1).max(255).optional().describe("By default, the default branch."),
  checkout: z
    .string()
    .regex(/^[0-9a-f]{64}$/, "give the id that uploading the checkout returned")
    .optional()
    .describe("An uploaded checkout, to scan in place of the forge's. `ref` then only names it."),
});
export type ScanOrder = z.infer<typeof scanOrder>;

/** `partial` files were examined for some practices and withheld for others. */
export const fileState = z.enum([
  "queued",
  "examined",
  "reused",
  "partial",
  "withheld",
  "no_practice_applies",
  "excluded",
]);
export type FileState = z.infer<typeof fileState>;

/** How one practice ended on one file. A practice that does not apply to the file has no entry. */
export const fileEntry = z.object({
  practice: z.string(),
  status: z.enum(["done", "reused", "withheld"]),
  reason: z.string().optional(),
  observationId: z.string().optional(),
  outcome: outcome.optional(),
  problems: z.int().optional(),
});
export type FileEntry = z.infer<typeof fileEntry>;

const counts = z.record(z.string(), z.int());

const tally = z.object({
  files: counts.describe("By state."),
  exclusions: counts.describe("By reason."),
  practices: z.record(
    z.string(),
    z.object({ outcomes: counts, withheld: counts, reused: z.int(), problems: z.int() }),
  ),
});
export type Tally = z.infer<typeof tally>;

export interface ScanFile {
  path: string;
  /** Of the file's text, by which it is known after a move. */
  digest: string | null;
  state: FileState;
  reason: string | null;
  entries: FileEntry[];
  problems: number;
}

export function endedFile(
  { path, digest, reason }: Pick<ScanFile, "path" | "digest"> & Partial<ScanFile>,
  entries: FileEntry[],
): ScanFile {
  const withheld = entries.filter(({ status }) => status === "withheld");
  const stateOf = (): FileState => {
    if (entries.length === 0) return "no_practice_applies";
    if (withheld.length > 0) return withheld.length === entries.length ? "withheld" : "partial";
    return entries.every(({ status }) => status === "reused") ? "reused" : "examined";
  };
  const problems = entries.reduce((sum, entry) => sum + (entry.problems ?? 0), 0);
  return {
    path,
    digest,
    state: stateOf(),
    reason: withheld[0]?.reason ?? (reason === "generated" ? reason : null),
    entries,
    problems,
  };
}

export const scanView = tally.extend({
  id: z.string().describe("Also the id of its review."),
  projectId: z.string(),
  origin: reviewOrigin,
  status: reviewStatus,
  stopReason: z.string().nullable().describe("Why it waits, or why it ended short."),
  stopDetail: z.string().nullable(),
  version: z.string().nullable().describe("The commit, once the inventory is taken."),
  order: scanOrder,
  resumes: z.string().nullable(),
  progress: z
    .object({ ended: z.int(), total: z.int() })
    .describe("In files. Those that a stopped scan left out have not ended."),
  createdAt: timestamp,
  endedAt: timestamp.nullable(),
});
export type ScanView = z.infer<typeof scanView>;

export const scanProblem = problem.extend({
  path: z.string(),
  practice: z.string(),
  observationId: z.string(),
});
export type ScanProblem = z.infer<typeof scanProblem>;
