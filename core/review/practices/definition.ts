import * as z from "zod";
import { occasionName, workKind, workRecord } from "../../forges/record.ts";
import { tier } from "../../models/model.ts";
import { displayName, slug } from "../../platform/api/shapes.ts";
import { digestOf } from "../../platform/digest.ts";
import { practiceLimits } from "../../platform/limits.ts";
import { severity } from "../examine/observation.ts";
import { sourceKind } from "../examine/sources/sources.ts";

/** What a practice can concern: a piece of work, or a file in a scan. */
export const practiceKind = z.enum([...workKind.options, "file"]);
export type PracticeKind = z.infer<typeof practiceKind>;

const entry = z.string().trim().min(1).max(practiceLimits.entryCharacters);

export const entries = z.array(entry).max(practiceLimits.listEntries);

export const globs = z
  .array(entry.regex(/^[^!]/, "a glob cannot be negated; list what to leave out in ignorePaths"))
  .max(practiceLimits.listEntries);

/** Selects a practice for automatic review. A request or a scan ignores it. */
export const reviewOn = z.strictObject({
  events: z
    .array(occasionName.exclude(["requested"]))
    .default(["opened", "reopened", "ready", "pushed", "submitted"]),
  drafts: z.boolean().default(false),
});

/** Holds for every origin. Each condition that is set must be true; an empty list sets none. */
const appliesWhen = z.strictObject({
  /** Globs. The practice sees only the files that match one, and needs at least one such file. */
  paths: globs.default([]),
  /** Globs of files that the practice does not see. */
  ignorePaths: globs.default([]),
  /** One of these occurs, in any case, in an added or removed line, or in a scanned file. */
  mentions: entries.default([]),
  /** Lines added and removed in the files that the practice sees. */
  minChangedLines: z.int().min(0).default(0),
  /** The work has one of these labels. */
  labels: entries.default([]),
  exceptLabels: entries.default([]),
  /** Globs, of which the target branch matches one. */
  baseRefs: globs.default([]),
  states: z.array(workRecord.shape.state.unwrap()).default([]),
});
export type AppliesWhen = z.infer<typeof appliesWhen>;

export const developerRole = z.enum(["author", "reviewer", "assignee", "merger"]);
export type DeveloperRole = z.infer<typeof developerRole>;

/** `required` must be captured, `complete` captured whole, and `optional` is read if it is there. */
export const readNeed = z.enum(["required", "complete", "optional"]);

const practiceScript = z.union([
  z.strictObject({ bundled: slug }),
  z.strictObject({ source: z.string().trim().min(1).max(practiceLimits.scriptCharacters) }),
]);
export type PracticeScript = z.infer<typeof practiceScript>;

const prose = z.string().trim().max(practiceLimits.textCharacters);

export const definition = z.strictObject({
  title: displayName,
  group: slug.default("custom"),
  kinds: z.array(practiceKind).min(1).default(["pull_request", "commit_range"]),
  about: developerRole.default("author"),
  reviewOn: reviewOn.prefault({}),
  appliesWhen: appliesWhen.prefault({}),
  reads: z.partialRecord(sourceKind, readNeed).default({ diff: "required" }),
  reviewedBy: z.enum(["assay", "people", "nobody"]).default("assay"),
  /** Why it takes a person, when `reviewedBy` is `people`. */
  reviewedByReason: prose.default(""),
  /** The worst that one of its problems can be. */
  severity: severity.default("minor"),
  /** What decides between met and not met. A model is given this. */
  criteria: prose.min(1),
  /** Why it matters and what good looks like, for people. It never changes an observation. */
  guidance: prose.default(""),
  /** Null leaves the practice to a model. */
  script: practiceScript.nullable().default(null),
  tier: tier.default("standard"),
});
export type Definition = z.infer<typeof definition>;
export type DefinitionInput = z.input<typeof definition>;

/** Raise it with any change to what a bundled script says, so that its observations go stale. */
const bundledScriptsRevision = 2;

/** One fixed definition of a practice. */
export interface PracticeVersion {
  /** The practice's slug. */
  practice: string;
  versionId: string;
  reviewDigest: string;
  group: string;
  definition: Definition;
}

/** Covers what can change an observation from the same evidence, and nothing else. */
export function reviewDigestOf(definition: Definition): string {
  const { title, about, appliesWhen, reads, reviewedBy, severity, criteria, script, tier } =
    definition;
  const revision = script && "bundled" in script ? bundledScriptsRevision : null;
  const asked = { title, criteria, severity, script, revision, tier };
  return digestOf({ ...asked, about, appliesWhen, reads, reviewedBy });
}

export function versionOf(
  practice: string,
  versionId: string,
  definition: Definition,
): PracticeVersion {
  const reviewDigest = reviewDigestOf(definition);
  return { practice, versionId, reviewDigest, group: definition.group, definition };
}
