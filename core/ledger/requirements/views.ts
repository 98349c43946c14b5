import * as z from "zod";
import { iso, timestamp } from "../../platform/api/shapes.ts";
import { failureCategory, failureFingerprint } from "../attempts/attempt.ts";
import { attemptView, notMeasured, viewAttempt } from "../attempts/views.ts";
import { budget, envelope } from "./envelope.ts";
import { type Requirement, requirementState, station, stationOf } from "./requirement.ts";
import { legalMoves } from "./transitions.ts";
import { filing, frozenDigest, referenceOf, revisionOf, words } from "./words.ts";

export const checkpointView = z.object({
  summary: z.string(),
  proofHash: z.string(),
  nextStep: z.string(),
});

export const retryView = z.object({
  reason: z.string(),
  after: z.string().nullable(),
  verdictId: z.string().nullable(),
  failingTests: z.array(z.string()),
  reviewProblems: z.array(z.string()),
});

export const offersView = z
  .array(z.object({ criterion: z.int(), check: z.string() }))
  .describe("Checks that the agent chose for criteria that name none. They are not frozen words.");

export function viewOffers({ offers = {} }: Requirement): z.infer<typeof offersView> {
  return Object.entries(offers).map(([number, check]) => ({ criterion: Number(number), check }));
}

/** A requirement as a list shows it. */
export const requirementSummary = z.object({
  id: z.string(),
  projectId: z.string(),
  reference: z.string(),
  number: z.int(),
  key: z.string().nullable(),
  state: requirementState,
  station,
  version: z.int(),
  ...words.pick({ title: true, kind: true, scopeKeys: true }).shape,
  ...filing.shape,
  authorId: z.string(),
  declaredTokens: z.int(),
  settled: z.enum(["merged", "waived"]).nullable(),
  createdAt: timestamp,
  updatedAt: timestamp,
});
export type RequirementSummary = z.infer<typeof requirementSummary>;

export const requirementView = requirementSummary
  .extend({
    ...words.shape,
    issue: z.object({ number: z.int(), url: z.string().nullable() }).nullable(),
    legalMoves: z.array(z.string()),
    envelope,
    digest: z.string().describe("SHA-256 of the words and the envelope, which approval freezes."),
    revision: z.string().describe("Changes with every edit. Send it back as `ifRevision`."),
    approval: z.object({ by: z.string().nullable(), at: timestamp }).nullable(),
    budget: budget.describe("The caps in force: the envelope's, unless they were raised."),
    measuredSpendUsd: notMeasured,
    contexts: z.array(
      z.object({
        digest: z.string(),
        label: z.string(),
        priority: z.int(),
        bytes: z.int(),
        expiresAt: timestamp.nullable(),
      }),
    ),
    epoch: z.int(),
    attempt: attemptView.nullable(),
    queued: z.array(attemptView),
    checkpoint: checkpointView.nullable(),
    failure: z
      .object({
        category: failureCategory,
        summary: z.string(),
        detail: z.string().optional(),
        fingerprint: z.string(),
      })
      .nullable(),
    refusedIn: z.string().nullable().describe("The id of the verdict, while `failed`."),
    refusal: z.string().nullish().describe("The reason of that verdict. Only a GET gives it."),
    retry: retryView.nullable(),
    offers: offersView,
    executionAuthorized: z.literal(false),
  })
  .meta({ id: "Requirement" });
export type RequirementView = z.infer<typeof requirementView>;

type Summarised = Omit<RequirementSummary, "reference" | "station" | "createdAt" | "updatedAt"> &
  Pick<Requirement, "createdAt" | "updatedAt">;

export function summariseRequirement(row: Summarised): RequirementSummary {
  const { id, projectId, number, key, state, version, title, kind, scopeKeys } = row;
  const { priority, tags, owner, authorId, declaredTokens, settled } = row;
  return {
    id,
    projectId,
    reference: referenceOf(number),
    number,
    key,
    state,
    station: stationOf[state],
    version,
    title,
    kind,
    scopeKeys,
    priority,
    tags,
    owner,
    authorId,
    declaredTokens,
    settled,
    createdAt: iso(row.createdAt),
    updatedAt: iso(row.updatedAt),
  };
}

export function viewRequirement(requirement: Requirement): RequirementView {
  const { id, state, issue, envelope, budget, approval, epoch, attempt, failure } = requirement;
  const { checkpoint, refusedIn, retry } = requirement;
  return {
    ...summariseRequirement({ ...requirement, ...requirement.words, ...requirement.filing }),
    ...requirement.words,
    issue,
    legalMoves: legalMoves(state),
    envelope,
    digest: frozenDigest(requirement),
    revision: revisionOf(requirement),
    approval: approval && { by: approval.by, at: iso(approval.at) },
    budget,
    measuredSpendUsd: null,
    epoch,
    checkpoint,
    refusedIn,
    retry,
    offers: viewOffers(requirement),
    contexts: requirement.contexts.map(({ quotedBytes: _, expiresAt, ...entry }) => ({
      ...entry,
      expiresAt: iso(expiresAt),
    })),
    attempt: attempt && viewAttempt({ ...attempt, requirementId: id }),
    queued: requirement.queued.map((each) => viewAttempt({ ...each, requirementId: id })),
    failure: failure && { ...failure, fingerprint: failureFingerprint(failure) },
    executionAuthorized: false,
  };
}
