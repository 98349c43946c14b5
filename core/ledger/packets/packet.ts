import * as z from "zod";
import { type Refusal, refuse } from "../../platform/api/refusal.ts";
import { digestOf, sha256 } from "../../platform/digest.ts";
import { type Base, base } from "../attempts/attempt.ts";
import { changeToContinue } from "../attempts/lifecycle.ts";
import { envelope } from "../requirements/envelope.ts";
import type { ContextEntry, Requirement } from "../requirements/requirement.ts";
import { checkpointView, retryView } from "../requirements/views.ts";
import { referenceOf, words } from "../requirements/words.ts";
import { bytesOf, findingsText, mandatoryPrompt, quoted, trustStatement } from "./prompt.ts";

const blob = z.object({ digest: z.string(), label: z.string(), bytes: z.int() });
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
    context: z.array(blob.extend({ text: z.string() })),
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
  /** The text stored under a digest, or null if it is gone. */
  read(digest: string): Promise<string | null>;
}

const refusalLabel = "why a judge last refused this work";

/** With `refusals`, it counts the newest, which no attempt starts without. */
export function mandatoryBytesOf(requirement: Requirement, [refusal]: string[] = []): number {
  return bytesOf(mandatoryPrompt(requirement) + (refusal ? quoted(refusalLabel, refusal) : ""));
}

/** What the budget must hold. It stretches for what earlier attempts add, which no author can shorten. */
export function askBytesOf(requirement: Requirement): number {
  return bytesOf(mandatoryPrompt({ ...requirement, retry: null, checkpoint: null }));
}

export function overBudget(mandatoryBytes: number, budgetBytes: number): Refusal | null {
  if (mandatoryBytes <= budgetBytes) return null;
  const detail = `The packet's mandatory part is ${mandatoryBytes} bytes, and its budget is ${budgetBytes}. Shorten the words, or raise packetBytes.`;
  return refuse("unprocessable", "packet_over_budget", detail, { mandatoryBytes, budgetBytes });
}

export function contextEntry(
  text: string,
  { label, priority, expiresAt }: Pick<ContextEntry, "label" | "priority" | "expiresAt">,
): ContextEntry {
  const sizes = { bytes: bytesOf(text), quotedBytes: bytesOf(quoted(label, text)) };
  return { digest: sha256(text), label, priority, ...sizes, expiresAt };
}

/** Whole blobs, best first. One that does not fit leaves its room to smaller ones after it. */
async function fitContext(
  requirement: Requirement,
  roomBytes: number,
  { now, refusals: [refusal, ...earlier], read }: PacketOrder,
): Promise<Pick<Packet, "context" | "omitted">> {
  const lessons: [label: string, text: string | undefined][] = [
    [refusalLabel, refusal],
    ["what the last attempt showed", findingsText(requirement)],
    ...earlier.map((text): [string, string] => ["why a judge refused it before that", text]),
  ];
  const own = new Map<ContextEntry, string>();
  for (const [label, text] of lessons) {
    if (text) own.set(contextEntry(text, { label, priority: 0, expiresAt: null }), text);
  }
  const attached = requirement.contexts.toSorted((a, b) => b.priority - a.priority);

  const fitted: Pick<Packet, "context" | "omitted"> = { context: [], omitted: [] };
  let room = roomBytes;
  for (const entry of [...own.keys(), ...attached]) {
    const { digest, label, bytes, quotedBytes, expiresAt } = entry;
    const expired = expiresAt !== null && expiresAt <= now;
    const reason = expired ? "expired" : quotedBytes > room ? "over_budget" : null;
    const text = reason ? null : (own.get(entry) ?? (await read(digest)));
    if (text === null) {
      fitted.omitted.push({ digest, label, bytes, reason: reason ?? "missing" });
    } else {
      fitted.context.push({ digest, label, bytes, text });
      room -= quotedBytes;
    }
  }
  return fitted;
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
  const fitted = await fitContext(requirement, budgetBytes - bytesOf(mandatory), order);
  const prompt = mandatory + fitted.context.map(({ label, text }) => quoted(label, text)).join("");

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
