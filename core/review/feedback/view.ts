import * as z from "zod";
import { actionView } from "../../outbox/action.ts";
import { timestamp } from "../../platform/api/shapes.ts";
import { citation, severity } from "../examine/observation.ts";
import {
  basisEntry,
  compositionStop,
  decision,
  delivery,
  destination,
  problemState,
  publicationContext,
  quietProblem,
  ruling,
} from "./feedback.ts";

const place = citation.pick({ path: true, startLine: true, endLine: true });

export const feedbackView = z
  .object({
    id: z.string(),
    itemId: z.string(),
    reviewId: z.string(),
    projectId: z.string().nullable(),
    destination,
    practice: z.string(),
    severity: severity.nullable(),
    status: delivery,
    reason: z.string().nullable().describe("Why it was withheld, failed or was retired."),
    state: problemState,
    headline: z.string().describe("Plain text."),
    text: z.string().describe("On the work, the exact Markdown to post. Otherwise plain text."),
    fullText: z.string().describe("The same with its quote, which a line note leaves out."),
    wordedBy: z.enum(["assay", "model"]),
    placement: z.enum(["note", "summary"]).nullable(),
    location: place.nullable(),
    repeats: z.array(place).describe("The other places that have the same problem."),
    basis: z.array(basisEntry),
    publicationContext,
    url: z.string().nullable().describe("Its copy on the forge."),
    decidedBy: z.string().nullable().describe("The admin who approved or rejected it."),
    createdAt: timestamp,
    deliveredAt: timestamp.nullable(),
  })
  .meta({ id: "Feedback" });
export type FeedbackView = z.infer<typeof feedbackView>;

export const compositionView = z
  .object({
    reviewId: z.string(),
    epoch: z.int(),
    stop: compositionStop.nullable(),
    decisions: z.array(decision),
    quiet: z.array(quietProblem).describe("Problems that were not said on the work, worst first."),
    createdAt: timestamp,
  })
  .meta({ id: "Composition" });

/** Why something was or was not posted on one item. */
export const postingView = z
  .object({
    explanation: z.array(z.string()).describe("In sentences."),
    composition: compositionView.nullable().describe("The newest review's."),
    feedback: z.array(feedbackView),
    actions: z.array(actionView),
  })
  .meta({ id: "Posting" });
export type PostingView = z.infer<typeof postingView>;

export const disputeView = z
  .object({
    id: z.string(),
    feedbackId: z.string(),
    itemId: z.string(),
    projectId: z.string().nullable(),
    practice: z.string(),
    path: z.string().nullable(),
    reason: z.string(),
    login: z.string(),
    url: z.string().nullable(),
    note: feedbackView.pick({ severity: true, headline: true, fullText: true, url: true }),
    ruling: ruling.nullable().describe("Null until an admin has decided."),
    exceptionId: z.string().nullable().describe("The standing exception for its problem."),
    createdAt: timestamp,
  })
  .meta({ id: "Dispute" });
export type DisputeView = z.infer<typeof disputeView>;

export const exceptionView = z
  .object({
    id: z.string(),
    projectId: z.string(),
    practice: z.string(),
    problem: z.string().describe("The identity of the disputed problem."),
    paths: z.string().nullable().describe("A glob. The practice stays quiet on all of these too."),
    reason: z.string(),
    createdAt: timestamp,
  })
  .meta({ id: "StandingException" });

export const noiseView = z
  .object({
    practice: z.string(),
    posted: z.int().describe("Problems said on the work."),
    fixed: z.int(),
    disputed: z.int(),
    rejected: z.int(),
    markedIncorrect: z.int().describe("Observations."),
    noise: z.number().describe("The share of its problems that people disputed or turned down."),
  })
  .meta({ id: "PracticeNoise" });
export type NoiseView = z.infer<typeof noiseView>;

export const markView = z
  .object({
    observationId: z.string(),
    itemId: z.string(),
    practice: z.string(),
    problems: z.array(z.string()).describe("Their identities. It holds for them in later reviews."),
    reason: z.string(),
    markedBy: z.string(),
    createdAt: timestamp,
  })
  .meta({ id: "IncorrectMark" });
export type MarkView = z.infer<typeof markView>;
