import { digestOf } from "../digests/digest.ts";
import type { Definition } from "./definition.ts";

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
