import * as z from "zod";
import type { Database } from "../../../adapters/platform/database.ts";
import { outcomesOf } from "../../../adapters/review/examine/observations.ts";
import type { ReviewRow } from "../../../adapters/review/examine/tables.ts";
import { reviewView, viewReview } from "../../../core/review/examine/views.ts";

export const listedReview = reviewView.extend({
  found: z
    .object({ problems: z.int(), met: z.int(), unanswered: z.int() })
    .nullable()
    .describe("A complete review is not thereby clean. Null before the seal, and for a scan."),
});
export type ListedReview = z.infer<typeof listedReview>;

/** Reviews with a count of what each found, in one query for them all. */
export async function withFindings(db: Database, rows: ReviewRow[]): Promise<ListedReview[]> {
  const byId = await outcomesOf(db, rows);

  return rows.map((row) => {
    const own = row.practices.map(({ observationId }) => byId.get(observationId ?? ""));
    const found = {
      problems: own.reduce((sum, answer) => sum + (answer?.problems ?? 0), 0),
      met: own.filter((answer) => answer?.outcome === "met").length,
      unanswered: own.filter((answer) => !answer || answer.outcome === "could_not_determine")
        .length,
    };
    return { ...viewReview(row), found: row.sealedAt && row.kind === "review" ? found : null };
  });
}
