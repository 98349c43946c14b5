import { Buffer } from "node:buffer";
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

/** A file or an address that CI gave for one commit. */
export interface Upload {
  name: string;
  /**
   * `archive` marks a CI artifact as having been read, whatever it held. `findings` is a proof or a
   * SARIF log, stored as what was read in it, and with no blob if it could not be read.
   */
  kind: "report" | "findings" | "screenshot" | "preview" | "archive" | "unreadable";
  /** Tries of one job share a series. One with a higher `round` replaces the ones before. */
  series: string;
  round: number;
  /** A report's summary, a preview's address, or why a file could not be read. */
  detail: string;
  /** The check that this coverage or these mutants were recorded for, by the sender's word. */
  recordedFor: string | null;
  source: EvidenceSource;
  /** Where the sender had the repository checked out. */
  root?: string;
  blob: { digest: string; bytes: number; mediaType: string } | null;
}

/** A file that could not be read gives way to a good one in its own round too. */
export function isReplaced(upload: Upload, all: Upload[]): boolean {
  const mended = (other: Upload): boolean =>
    upload.kind === "unreadable" && other.kind !== "unreadable" && other.round === upload.round;
  return all.some(
    (other) => other.series === upload.series && (other.round > upload.round || mended(other)),
  );
}

const pictures: [mediaType: string, signature: RegExp][] = [
  ["image/png", /^89504e47/],
  ["image/jpeg", /^ffd8ff/],
  ["image/gif", /^47494638/],
  ["image/webp", /^52494646.{8}57454250/],
];

/** Told from the bytes. SVG is not among them, since it can hold a script. */
export function pictureType(bytes: Uint8Array): string | null {
  const opening = Buffer.from(bytes.subarray(0, 12)).toString("hex");
  return pictures.find(([, signature]) => signature.test(opening))?.[0] ?? null;
}
