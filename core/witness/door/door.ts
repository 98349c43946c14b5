import * as z from "zod";
import { timestamp } from "../../platform/api/shapes.ts";
import { criterionLadder } from "../../proof/ladder.ts";
import { outcome, severity } from "../../review/examine/observation.ts";
import { reviewStatus } from "../../review/examine/review.ts";
import { disclosure } from "../constats/disclosure.ts";
import { evidence } from "../evidence/evidence.ts";

/** One of the agent's claims, beside what Assay saw. */
export const weighedClaim = z.object({
  kind: z.string(),
  text: z.string(),
  standing: z.enum(["contradicted", "supported", "not_checked"]),
  detail: z.string(),
});
export type WeighedClaim = z.infer<typeof weighedClaim>;

/** The practice review of the attempt's pull request at its head. */
const doorReview = z.object({
  itemId: z.string(),
  /** Null when no review has covered this head. */
  status: reviewStatus.nullable(),
  observations: z.array(
    z.object({
      id: z.string(),
      practice: z.string(),
      outcome,
      summary: z.string(),
      problems: z.array(
        z.object({
          severity,
          message: z.string(),
          path: z.string().nullable(),
          line: z.int().nullable(),
        }),
      ),
    }),
  ),
  /** Practices that gave no answer, each with why. */
  withheld: z.array(z.object({ practice: z.string(), reason: z.string() })),
});
export type DoorReview = z.infer<typeof doorReview>;

/** All that is known of one attempt at one head, in the order that a judge should read it. */
export const dossier = z.object({
  /** Names this head and this evidence. A verdict must quote it. */
  digest: z.string(),
  /** Where the claims, or the envelope, and the evidence disagree. */
  disagreements: z.array(z.string()),
  /** What was waited for and did not come, and what could not be read. */
  missing: z.array(z.string()),
  ladder: z.array(criterionLadder),
  claims: z.array(weighedClaim),
  evidence: z.array(evidence),
  review: doorReview.nullable(),
  /** A reason to start from. It holds no decision. */
  draftReason: z.string(),
  attemptId: z.string(),
  head: z.string().nullable(),
  pullRequest: z
    .object({
      number: z.int(),
      url: z.string().nullable(),
      target: z.string().nullish().describe("The branch that it would be merged into."),
      workBranch: z.string().nullish().describe("The branch that the work is for."),
    })
    .nullable(),
});
export type Dossier = z.infer<typeof dossier>;

export const doorView = dossier
  .extend({
    requirementId: z.string(),
    /** Null while the evidence is still arriving. */
    openedAt: timestamp.nullable(),
    /** The text of manual reviews, whose evidence holds only its digest, as `data.note`. */
    disclosures: z.array(disclosure),
    passkeyRequired: z.boolean(),
    executionAuthorized: z.literal(false),
  })
  .meta({ id: "Door" });
export type DoorView = z.infer<typeof doorView>;

/** Puts each entry after those that it waits for, and otherwise keeps the order given. */
export function inDependencyOrder<Entry extends { requirementId: string; waitsFor: string[] }>(
  entries: Entry[],
): Entry[] {
  const waiting = new Map(entries.map((entry) => [entry.requirementId, entry]));
  const ordered: Entry[] = [];

  function place(id: string): void {
    const entry = waiting.get(id);
    if (!entry) return;
    waiting.delete(id);
    for (const dependency of entry.waitsFor) place(dependency);
    ordered.push(entry);
  }

  for (const { requirementId } of entries) place(requirementId);
  return ordered;
}
