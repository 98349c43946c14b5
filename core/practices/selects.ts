import type { OccasionName, WorkRecord } from "../work/record.ts";
import type { Definition } from "./definition.ts";

/**
 * Whether an occasion puts a practice into a review. One that people review is selected too, so
 * that the review shows it as withheld; one that nobody reviews is only guidance.
 */
export function selects(
  { kinds, reviewOn, reviewedBy }: Definition,
  record: Pick<WorkRecord, "kind" | "draft">,
  occasion: OccasionName,
): boolean {
  if (reviewedBy === "nobody" || !kinds.includes(record.kind)) return false;
  if (occasion === "requested") return true;
  return reviewOn.events.includes(occasion) && (reviewOn.drafts || !record.draft);
}

export function selectsForScan({ kinds, reviewedBy }: Definition): boolean {
  return reviewedBy !== "nobody" && kinds.includes("file");
}
