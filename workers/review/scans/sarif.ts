import * as z from "zod";
import { loadVersions } from "../../../adapters/review/practices/practices.ts";
import { exportedObservations } from "../../../adapters/review/scans/scans.ts";
import { authors } from "../../../core/platform/access.ts";
import { refuse } from "../../../core/platform/api/refusal.ts";
import { hasEnded } from "../../../core/review/examine/review.ts";
import { sarifLog } from "../../../core/review/examine/sarif.ts";
import manifest from "../../../package.json" with { type: "json" };
import type { Subject } from "../../console/subject.ts";
import { operation } from "../../platform/operation.ts";
import { readsScanProblems } from "../examine/observations.ts";
import { reachReview } from "../examine/reviews.ts";

const mediaType = "application/sarif+json";

const exportSarif = operation({
  name: "exportSarif",
  method: "GET",
  path: "/reviews/{review}/sarif",
  summary: "Export a review or a scan as SARIF 2.1.0",
  access: authors,
  reply: z.custom<Response>(),
  download: mediaType,
  reach: (context) => reachReview(context, context.params.review),
  async run(context, review) {
    const { db, workspace } = context;
    if (review.kind === "scan" && !readsScanProblems(context)) {
      return refuse("forbidden", "forbidden", "Only an admin may read a scan's problems.");
    }
    // A log with no results would tell its reader that every earlier problem is gone.
    if (review.sealedAt === null && !hasEnded(review.status)) {
      return refuse("conflict", "review_not_sealed", "The review has no observations yet.");
    }

    const versionIds = review.practices.map(({ versionId }) => versionId);
    const [versions, observations] = await Promise.all([
      loadVersions(db, workspace.id, versionIds),
      exportedObservations(context, review),
    ]);
    const log = sarifLog(review, [...versions.values()], observations, manifest.version);
    const headers = { "content-type": mediaType, "cache-control": "no-store" };
    return Response.json(log, { headers });
  },
});

export const sarifSubject: Subject = { title: "SARIF", operations: [exportSarif] };
