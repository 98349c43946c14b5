import * as z from "zod";
import { outcome, severity } from "../observation.ts";

/**
 * Only `quote` is needed when it occurs once. With `path` and no `quote`, it cites a changed file
 * as a whole, and admission quotes the file's first changed line.
 */
const proposedCitation = z.object({
  source: z.string().optional(),
  path: z.string().optional(),
  startLine: z.int().optional(),
  endLine: z.int().optional(),
  side: z.enum(["new", "old"]).optional(),
  quote: z.string().optional(),
});
export type ProposedCitation = z.infer<typeof proposedCitation>;

const proposedProblem = z.object({
  /** The practice's own severity when left out, and never worse than that. */
  severity: severity.optional(),
  message: z.string().trim().min(1),
  /** For a defect: the input or state that brings it out, and what then happens. */
  trigger: z.string().optional(),
  effect: z.string().optional(),
  suggestion: z.string().optional(),
  /** What replaces the whole of the lines that the first citation quotes. "" deletes them. */
  fix: z.string().optional(),
  citations: z.array(proposedCitation),
  /** For an omission: the duty that the work skipped. A script's then need not rest on changed lines. */
  duty: z.string().optional(),
  /** For a claim that the repository lacks something: the text that was searched for. */
  absence: z.object({ of: z.string(), hitsAre: z.string().optional() }).optional(),
});
export type ProposedProblem = z.infer<typeof proposedProblem>;

const scriptUnread = z.object({
  path: z.string(),
  reason: z.enum(["language_not_read", "line_too_long"]).default("language_not_read"),
});
export type ScriptUnread = z.output<typeof scriptUnread>;

/** What a script or a model proposes for one practice. It can lower its coverage, never raise it. */
export const candidate = z.object({
  outcome,
  summary: z.string().default(""),
  problems: z.array(proposedProblem).default([]),
  examples: z
    .array(z.object({ message: z.string(), citations: z.array(proposedCitation) }))
    .default([]),
  openQuestions: z.array(z.string()).default([]),
  /** Files that the practice concerns, and that its script cannot read. */
  unread: z.array(scriptUnread).optional(),
});

/** As a script writes it. */
export type Candidate = z.input<typeof candidate>;
export type ParsedCandidate = z.output<typeof candidate>;

/** A place that a script wants the model to judge. */
export const lead = z.object({
  message: z.string(),
  citations: z.array(proposedCitation).default([]),
});
export type Lead = z.input<typeof lead>;
