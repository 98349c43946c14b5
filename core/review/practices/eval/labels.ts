import * as z from "zod";

const commit = z.string().regex(/^[0-9a-f]{7,64}$/i, "give a commit's hash");

const change = z.object({
  repository: z
    .string()
    .refine(
      (name) => name.split(/[/\\]/).every((part) => !["", ".", ".."].includes(part)),
      "give it as OWNER/NAME",
    ),
  base: commit,
  head: commit,
});
export type NamedChange = z.infer<typeof change>;

const comment = z.object({
  path: z.string().min(1),
  note: z.string().min(1),
  from_line: z.int().nullish(),
  to_line: z.int().nullish(),
  category: z.string().default("Uncategorised"),
});
export type LabelledComment = z.infer<typeof comment>;

export const rangeOf = ({ base, head }: NamedChange): string => `${base}...${head}`;
export const keyOf = (one: NamedChange): string => `${one.repository} ${rangeOf(one)}`;

const eachOnce = (list: NamedChange[]): boolean => new Set(list.map(keyOf)).size === list.length;
const listedTwice = "a pull request is listed twice";

const labelledPullRequest = change.extend({
  url: z.string().optional(),
  accepted: z.array(comment),
  rejected: z.array(comment).default([]),
});
export type LabelledPullRequest = z.infer<typeof labelledPullRequest>;

export const labelledList = z
  .array(labelledPullRequest)
  .min(1, "it lists no pull request")
  .refine(eachOnce, listedTwice);

const reportedProblem = z.object({
  path: z.string(),
  startLine: z.int().nullish(),
  endLine: z.int().nullish(),
  message: z.string().min(1),
  practice: z.string().optional(),
  severity: z.string().optional(),
});
export type ReportedProblem = z.infer<typeof reportedProblem>;

const amount = z.int().min(0).default(0);
export const spending = z.object({
  calls: amount,
  inputTokens: amount,
  cachedTokens: amount,
  outputTokens: amount,
});
export type Spending = z.infer<typeof spending>;

const savedReview = change.extend({
  problems: z.array(reportedProblem),
  usage: spending.prefault({}),
  /** Why the review did less than it was meant to. It is scored on what it did report. */
  shortfalls: z.array(z.string()).default([]),
});
export type SavedReview = z.infer<typeof savedReview>;

/** What one reviewer, Assay or another, reported on a list. */
export const savedRun = z.object({
  reviewer: z.string(),
  pullRequests: z.array(savedReview).refine(eachOnce, listedTwice),
});
export type SavedRun = z.infer<typeof savedRun>;
