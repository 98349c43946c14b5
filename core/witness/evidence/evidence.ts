import * as z from "zod";
import { evidenceKind } from "../../ledger/requirements/envelope.ts";
import { digestOf } from "../../platform/digest.ts";
import { reportedBy } from "../../proof/ladder.ts";

export const evidenceSource = z.object({
  reportedBy,
  via: z.enum(["forge_api", "ci_artifact", "reporter_token", "oidc", "practice_review", "member"]),
  /** Which check, artifact, token, observation or member. */
  name: z.string(),
  url: z.string().nullable(),
});
export type EvidenceSource = z.infer<typeof evidenceSource>;

/** One thing that Assay observed at one commit. A constat cites it by the digest of these fields. */
export const observed = z.object({
  kind: evidenceKind,
  /** What it is about. A newer piece with the same kind and name replaces it at the door. */
  name: z.string(),
  head: z.string().nullable(),
  result: z.enum(["passed", "failed", "pending", "noted"]),
  summary: z.string(),
  source: evidenceSource,
  /** The kind's own facts: `url` for a preview, `files` for a diff, `note` for a manual review. */
  data: z.record(z.string(), z.unknown()),
  /** The stored bytes, for a report or a picture. */
  blob: z.object({ digest: z.string(), bytes: z.int(), mediaType: z.string() }).nullable(),
});
export type Observed = z.infer<typeof observed>;

export const evidence = observed
  .extend({ id: z.string(), digest: z.string(), observedAt: z.iso.datetime() })
  .meta({ id: "Evidence" });
export type Evidence = z.infer<typeof evidence>;

export function evidenceDigest(piece: Observed): string {
  const { kind, name, head, result, summary, source, data, blob } = piece;
  return digestOf({ kind, name, head, result, summary, source, data, blob });
}

/** The comparison with the base's tests, if there was one. */
export function comparisonIn(evidence: Observed[]): Observed | undefined {
  return evidence.find(({ kind, data }) => kind === "artifact" && "lostTests" in data);
}
