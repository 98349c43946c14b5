import { and, count, eq, sql } from "drizzle-orm";
import type { ExportedObservations } from "../../../core/review/examine/sarif.ts";
import { among, type Database } from "../../platform/database.ts";
import { observations, type ReviewRow } from "../examine/tables.ts";
import { observationMarks } from "../feedback/tables.ts";
import { observedByScan } from "./scans.ts";

/** A scan has an observation for each file and practice, so those with no problem are only counted. */
export async function exportedObservations(
  db: Database,
  review: ReviewRow,
): Promise<ExportedObservations> {
  const { id, reviewId, practice, outcome, problems, absentProblems } = observations;
  const answers = review.practices.flatMap(({ observationId }) => observationId ?? []);
  const own = review.kind === "scan" ? observedByScan(review.id) : among(id, answers);
  const hasProblems = sql`(${problems} <> '[]' or ${absentProblems} <> '[]')`;

  const [withProblems, totals, marks] = await db.batch([
    db
      .select({ id, reviewId, practice, problems, absentProblems })
      .from(observations)
      .where(and(own, hasProblems))
      .orderBy(observations.path, practice),
    db
      .select({ practice, outcome, count: count() })
      .from(observations)
      .where(own)
      .groupBy(practice, outcome),
    db.select().from(observationMarks).where(eq(observationMarks.itemId, review.itemId)),
  ]);
  return { withProblems, totals, marks };
}
