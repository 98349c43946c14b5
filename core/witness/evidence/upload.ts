import { Buffer } from "node:buffer";
import type { EvidenceSource } from "./evidence.ts";

/** A file or an address that CI gave for one commit. */
export interface Upload {
  name: string;
  /** `archive` marks a CI artifact as having been read, whatever it held. */
  kind: "report" | "screenshot" | "preview" | "archive" | "unreadable";
  /** Tries of one job share a series. One with a higher `round` replaces the ones before. */
  series: string;
  round: number;
  /** A report's summary, a preview's address, or why a file could not be read. */
  detail: string;
  /** The check that this coverage or these mutants were recorded for, by the sender's word. */
  recordedFor: string | null;
  source: EvidenceSource;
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
