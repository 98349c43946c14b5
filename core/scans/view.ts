import * as z from "zod";
import { timestamp } from "../api/shapes.ts";
import { problem } from "../reviews/observation.ts";
import { reviewOrigin, reviewStatus } from "../reviews/review.ts";
import { scanOrder, tally } from "./scan.ts";

export const scanView = tally.extend({
  id: z.string().describe("Also the id of its review."),
  projectId: z.string(),
  origin: reviewOrigin,
  status: reviewStatus,
  stopReason: z.string().nullable().describe("Why it waits, or why it ended short."),
  stopDetail: z.string().nullable(),
  version: z.string().nullable().describe("The commit, once the inventory is taken."),
  order: scanOrder,
  resumes: z.string().nullable(),
  progress: z.object({ ended: z.int(), total: z.int() }),
  createdAt: timestamp,
  endedAt: timestamp.nullable(),
});
export type ScanView = z.infer<typeof scanView>;

export const scanProblem = problem.extend({
  path: z.string(),
  practice: z.string(),
  observationId: z.string(),
});
export type ScanProblem = z.infer<typeof scanProblem>;
