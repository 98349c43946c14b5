import * as z from "zod";
import { type Refusal, refuse } from "../../platform/api/refusal.ts";
import { digestOf, sha256 } from "../../platform/digest.ts";
import { counted } from "../../platform/wording.ts";
import { type Base, base } from "../attempts/attempt.ts";
import { changeToContinue } from "../attempts/lifecycle.ts";
import { envelope } from "../requirements/envelope.ts";
import type { ContextEntry, Requirement } from "../requirements/requirement.ts";
import { checkpointView, retryView } from "../requirements/views.ts";
import { referenceOf, words } from "../requirements/words.ts";
import {
  bytesOf,
  findingsText,
  guidanceText,
  instruction,
  mandatoryPrompt,
  quoted,
  section,
  trustStatement,
} from "./prompt.ts";
import { noRemarks, type Remarks } from "./remarks.ts";

const blob = z.object({ digest: z.string(), label: z.string(), bytes: z.int() });
const standing = z
  .enum(["instruction", "untrusted"])
  .describe("The words of a judge, or of a reviewer who may write, are instructions.");
const omission = blob.extend({ reason: z.enum(["over_budget", "expired", "missing"]) });

export const packet = z
  .object({
    requirementId: z.string(),
    reference: z.string(),
    version: z.int(),
    frozenDigest: z.string().nullable(),
    ...words.omit({ dependencies: true }).shape,
    tags: z.array(z.string()),
    envelope: envelope.describe("With the caps in force, and the tokens that are left."),
    branch: z.string(),
    pullRequest: z.int().nullable().describe("The one to continue."),
    base: base.nullable().describe("Set when the work is stacked."),
    retry: retryView.nullable(),
    checkpoint: checkpointView.nullable(),
    trust: z.string(),
    context: z.array(blob.extend({ text: z.string(), standing: standing.optional() })),
    omitted: z.array(omission),
    prompt: z.string(),
    bytes: z.int().describe("Of the prompt, in UTF-8."),
    budgetBytes: z.int(),
    executionAuthorized: z.literal(false),
    digest: z.string().describe("SHA-256 of all the other fields."),
  })
  .meta({ id: "Packet" });
export type Packet = z.infer<typeof packet>;

export interface PacketOrder {
  budgetBytes: number;
  /** What the reader can take. Up to this, the budget stretches to hold what a retry adds. */
  limitBytes: number;
  base: Base | null;
  now: number;
  /** Why judges refused earlier attempts, newest first. */
  refusals: string[];
  /** The review of the pull request that is continued. */
  remarks?: Remarks | undefined;
  /** The text stored under a digest, or null if it is gone. */
  read(digest: string): Promise<string | null>;
}

const refusalLabel = "Why a judge last refused this work";

/** With `refusals`, it counts the newest, which no attempt starts without. */
export function mandatoryBytesOf(requirement: Requirement, [refusal]: string[] = []): number {
  return bytesOf(
    mandatoryPrompt(requirement) + (refusal ? instruction(refusalLabel, refusal) : ""),
  );
}

/** What the budget must hold. It stretches for what earlier attempts add, which no author can shorten. */
export function askBytesOf(requirement: Requirement): number {
  return bytesOf(mandatoryPrompt({ ...requirement, retry: null, checkpoint: null }));
}

export function overBudget(mandatoryBytes: number, budgetBytes: number): Refusal | null {
  if (mandatoryBytes <= budgetBytes) return null;
  const detail = `The prompt needs ${mandatoryBytes} bytes, and may have ${budgetBytes}. Shorten the words, or allow a larger prompt size.`;
  return refuse("unprocessable", "packet_over_budget", detail, { mandatoryBytes, budgetBytes });
}

export function contextEntry(
  text: string,
  { label, priority, expiresAt }: Pick<ContextEntry, "label" | "priority" | "expiresAt">,
): ContextEntry {
  const sizes = { bytes: bytesOf(text), quotedBytes: bytesOf(quoted(label, text)) };
  return { digest: sha256(text), label, priority, ...sizes, expiresAt };
}

/** A part of the prompt that is left out if there is no room for it. */
interface Piece {
  label: string;
  text: string;
  /** As the prompt has it. */
  shown: string;
  /** Absent from Assay's own words, which are no context. */
  standing?: z.infer<typeof standing>;
}

function ownPiece(label: string, shown: string): Piece {
  return { label, text: shown, shown };
}

function told(label: string, text: string): Piece {
  return { label, text, shown: instruction(label, text), standing: "instruction" };
}

function untrusted(label: string, text: string): Piece {
  return { label, text, shown: quoted(label, text), standing: "untrusted" };
}

function reviewNote({ said, complete }: Remarks): string {
  return section("The pull request's review", [
    said.length > 0 &&
      `People who may write have left ${counted(said.length, "open comment")}. Those that fit follow.`,
    !complete && "Not all of the review could be read, so there may be more.",
  ]);
}

/** What Assay adds to the words, best first. */
function piecesOf(
  requirement: Requirement,
  { refusals: [refusal = "", ...earlier], remarks = noRemarks }: PacketOrder,
): Piece[] {
  const pieces = [
    told(refusalLabel, refusal),
    ownPiece("how the work is judged", guidanceText(requirement)),
    untrusted("what the last attempt showed", findingsText(requirement)),
    ownPiece("the pull request's review", reviewNote(remarks)),
    ...remarks.said.map(({ label, text }) => told(label, text)),
    ...earlier.map((text) => told("Why a judge refused it before that", text)),
  ];
  return pieces.filter(({ text }) => text);
}

/** Whole pieces, best first. One that does not fit leaves its room to smaller ones after it. */
async function fitPieces(
  requirement: Requirement,
  roomBytes: number,
  order: PacketOrder,
): Promise<Pick<Packet, "context" | "omitted"> & { shown: string }> {
  const context: Packet["context"] = [];
  const omitted: Packet["omitted"] = [];
  let [shown, room] = ["", roomBytes];

  function offer({ label, text, standing, ...piece }: Piece): void {
    const entry = { digest: sha256(text), label, bytes: bytesOf(text) };
    if (bytesOf(piece.shown) > room) return void omitted.push({ ...entry, reason: "over_budget" });
    if (standing) context.push({ ...entry, text, standing });
    shown += piece.shown;
    room -= bytesOf(piece.shown);
  }

  for (const piece of piecesOf(requirement, order)) offer(piece);
  for (const entry of requirement.contexts.toSorted((a, b) => b.priority - a.priority)) {
    const { digest, label, bytes, quotedBytes, expiresAt } = entry;
    const expired = expiresAt !== null && expiresAt <= order.now;
    const reason = expired ? "expired" : quotedBytes > room ? "over_budget" : null;
    const text = reason ? null : await order.read(digest);
    if (text === null) omitted.push({ digest, label, bytes, reason: reason ?? "missing" });
    else offer(untrusted(label, text));
  }
  return { context, omitted, shown };
}

export async function buildPacket(
  requirement: Requirement,
  order: PacketOrder,
): Promise<Packet | Refusal> {
  const { limitBytes, refusals } = order;
  const mandatory = mandatoryPrompt(requirement);
  const neededBytes = mandatoryBytesOf(requirement, refusals);
  const refusal =
    overBudget(neededBytes, limitBytes) ?? overBudget(askBytesOf(requirement), order.budgetBytes);
  if (refusal) return refusal;

  const budgetBytes = Math.max(Math.min(order.budgetBytes, limitBytes), neededBytes);
  const { shown, ...fitted } = await fitPieces(
    requirement,
    budgetBytes - bytesOf(mandatory),
    order,
  );
  const prompt = mandatory + shown;

  const { id, number, version, approval, budget, declaredTokens, retry, checkpoint } = requirement;
  const { dependencies: _, ...asked } = requirement.words;
  const { branch, pullRequest } = changeToContinue(requirement);
  const content = {
    requirementId: id,
    reference: referenceOf(number),
    version,
    frozenDigest: approval?.digest ?? null,
    ...asked,
    tags: requirement.filing.tags,
    envelope: { ...requirement.envelope, ...budget, tokens: budget.tokens - declaredTokens },
    branch,
    pullRequest,
    base: order.base,
    retry,
    checkpoint,
    trust: trustStatement,
    ...fitted,
    prompt,
    bytes: bytesOf(prompt),
    budgetBytes,
    executionAuthorized: false as const,
  };
  return { ...content, digest: digestOf(content) };
}
