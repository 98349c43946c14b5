import * as z from "zod";
import { decision } from "../ledger/requirements/requirement.ts";
import { type Refusal, refuse } from "../platform/api/refusal.ts";
import { timestamp } from "../platform/api/shapes.ts";
import { digestOf } from "../platform/digest.ts";
import { witnessLimits } from "../platform/limits.ts";
import { mask } from "../platform/masking/masking.ts";

export const verdictOrder = z
  .strictObject({
    decision,
    reason: z.string().trim().min(1).max(witnessLimits.reasonCharacters).overwrite(mask),
    doorDigest: z.string().min(1).max(200).describe("The `door.digest` that the judge saw."),
    retry: z
      .boolean()
      .optional()
      .describe("With `refuse`: offer the work again at once, with the reason in its packet."),
    requireConfirmedHead: z
      .boolean()
      .optional()
      .describe("Give no verdict if the forge cannot be asked for the pull request's head."),
  })
  .refine(({ decision, retry }) => !retry || decision === "refuse", {
    path: ["retry"],
    message: "only a refusal can be retried",
  });
export type VerdictOrder = z.infer<typeof verdictOrder>;

/** What a passkey confirms: this judge's decision, with this reason, at this door. */
export function verdictDigest(requirementId: string, judgeId: string, order: VerdictOrder): string {
  const { decision, doorDigest } = order;
  const reason = order.reason.replaceAll(/\r\n?/g, "\n").trim();
  return digestOf({ requirementId, judgeId, decision, reason, doorDigest });
}

/** A passkey assertion that the console has verified. The JSON API has no way to give one. */
export const confirmation = z.object({
  method: z.literal("passkey"),
  verdictDigest: z.string(),
  /** The assertion and its public key, in base64url, so that it can be checked again later. */
  proof: z.record(z.string(), z.string()),
});
export type Confirmation = z.infer<typeof confirmation>;

export const doorMoved = refuse(
  "conflict",
  "door_moved",
  "The commit or the evidence has changed since you read it. Read it again.",
);

/** What the forge said when a verdict asked it for the pull request's head. */
export type HeadAnswer = { head: string } | { unanswered: string };

/** It ends `missing` in the record of a verdict that was given while the forge did not answer. */
export const headNotConfirmed =
  "The head was not confirmed: the forge did not answer when the verdict was given, and may hold a newer commit.";

export function headUnconfirmed(detail: string): Refusal {
  const said = `The forge did not confirm the head, so a newer commit may exist. ${detail}`;
  return refuse("unavailable", "head_not_confirmed", said);
}

export const stillLooking = refuse("unavailable", "still_looking", "New evidence is being read.");

export const chainMoved = refuse(
  "unavailable",
  "chain_moved",
  "Other acceptances kept taking the next number. Send the verdict again.",
);

export const verdictView = z
  .object({
    id: z.string(),
    requirementId: z.string(),
    attemptId: z.string(),
    decision,
    /** Null, like the judge's name, once the judge has been erased. */
    reason: z.string().nullable(),
    judge: z.object({ id: z.string(), name: z.string().nullable(), signIn: z.string() }),
    confirmedByPasskey: z.boolean(),
    head: z.string().nullable(),
    warning: z.string().nullable().describe("Set if the forge did not confirm the head."),
    notDone: z.boolean().describe("It accepts an `infeasible` answer: not done, agreed."),
    doorDigest: z.string(),
    /** Null for a refusal. */
    constat: z.object({ number: z.int(), digest: z.string() }).nullable(),
    createdAt: timestamp,
  })
  .meta({ id: "Verdict" });
export type VerdictView = z.infer<typeof verdictView>;
