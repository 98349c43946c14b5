import * as z from "zod";
import { digestOf } from "../../platform/digest.ts";
import { ledgerLimits } from "../../platform/limits.ts";
import type { Envelope } from "./envelope.ts";
import { scopeKey } from "./scope.ts";

export const line = z.string().trim().min(1).max(ledgerLimits.lineCharacters);
export const label = z.string().trim().min(1).max(100);

export function listOf<Entry>(entry: z.ZodType<Entry>) {
  return z.array(entry).max(ledgerLimits.listEntries);
}

const criterion = z.strictObject({
  text: line,
  check: line.nullable().default(null).describe("A test's name, file or pattern."),
});
export type Criterion = z.infer<typeof criterion>;

/** What approval freezes, with the envelope. A criterion's number is its place, from 1. */
export const words = z.strictObject({
  title: z
    .string()
    .overwrite((title) => title.replaceAll(/[\s\p{Cc}]+/gu, " "))
    .trim()
    .min(1)
    .max(ledgerLimits.titleCharacters),
  objective: z.string().trim().min(1).max(ledgerLimits.objectiveCharacters),
  criteria: z.array(criterion).max(ledgerLimits.criteria),
  kind: label.toLowerCase().describe("The sort of work, as runners' profiles name it."),
  scopeKeys: listOf(scopeKey),
  dependencies: listOf(label).describe("Requirements of this project, by id, REQ-number or key."),
  body: z.string().trim().max(ledgerLimits.bodyCharacters),
});
export type Words = z.infer<typeof words>;

/** How a requirement is ordered and found. It can change without a new approval. */
export const filing = z.strictObject({
  priority: z.int().min(-1000).max(1000).describe("Higher goes first."),
  tags: listOf(label),
  owner: label.nullable(),
});
export type Filing = z.infer<typeof filing>;

export function frozenDigest(frozen: { words: Words; envelope: Envelope }): string {
  return digestOf({ words: frozen.words, envelope: frozen.envelope });
}

/** Names all that an edit can change. */
export function revisionOf(edited: { words: Words; envelope: Envelope; filing: Filing }): string {
  return digestOf([frozenDigest(edited), edited.filing]).slice(0, 16);
}

export function referenceOf(number: number): string {
  return `REQ-${number}`;
}

export function numberIn(reference: string): number | null {
  const digits = /^REQ-(\d{1,15})$/i.exec(reference)?.[1];
  return digits ? Number(digits) : null;
}
