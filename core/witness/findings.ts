import type { ItemAddress } from "../platform/item.ts";
import type { TaskType } from "../platform/task.ts";
import type { Flagged } from "../review/examine/sources/findings.ts";
import type { ReportedSources } from "../review/intake/state.ts";
import type { Upload } from "./evidence/evidence.ts";

export interface GatherOrder {
  item: ItemAddress;
  head: string;
  sequence: number;
  fork: boolean;
  /** As earlier heads left it. */
  flagged: Flagged[];
}

/** Reads the proofs and SARIF that CI gave for a pull request's head. It answers with `reported`. */
export const gatherTask: TaskType<GatherOrder> = { name: "gather_findings", queue: "RUNS" };

/** The data of `reported`. */
export interface Gathered extends ReportedSources {
  flagged: Flagged[];
}

/** Artifacts can be large and many, so with no requirement only these are downloaded. */
export function mayHoldFindings(artifactName: string): boolean {
  return /proof|prove|sarif|^assay-tests/i.test(artifactName);
}

/** Of a file that was sent again under one name, only the newest counts. */
export function newestFindings(rows: { upload: Upload; createdAt: number }[]): Upload[] {
  const oldestFirst = rows
    .filter(({ upload }) => upload.kind === "findings")
    .sort((a, b) => a.upload.round - b.upload.round || a.createdAt - b.createdAt);
  const newest = new Map(oldestFirst.map(({ upload }) => [upload.series, upload]));
  return [...newest.values()].sort((a, b) => a.series.localeCompare(b.series, "en"));
}
