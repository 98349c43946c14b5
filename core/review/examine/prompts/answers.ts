import { candidate, type ParsedCandidate } from "../admission/candidate.ts";
import type { Withholding } from "../sources/capture.ts";

const openingsTriedAtMost = 50;

/** Where the JSON value that opens at `start` closes, or -1. Strings may hold any bracket or fence. */
function closeOf(text: string, start: number): number {
  const token = /"[^"\\]*(?:\\.[^"\\]*)*"?|[[\]{}]/gs;
  token.lastIndex = start;
  let depth = 0;
  for (let found = token.exec(text); found; found = token.exec(text)) {
    if (found[0] === "{" || found[0] === "[") depth += 1;
    else if (!found[0].startsWith('"') && --depth === 0) return token.lastIndex;
  }
  return -1;
}

/** Models write null for what they have nothing to say about. */
const withoutNulls = (_key: string, value: unknown): unknown => value ?? undefined;

/** The JSON values in a reply, whatever reasoning, prose or fences stand around them. */
export function jsonValuesIn(reply: string): unknown[] {
  const text = reply.replace(/^\s*<think>[\s\S]*?(?:<\/think>|$)/, "");
  const values: unknown[] = [];
  const opening = /\{\s*"|\[\s*\{/g;
  for (let tried = 0; tried < openingsTriedAtMost; tried++) {
    const start = opening.exec(text)?.index;
    if (start === undefined) break;

    const end = closeOf(text, start);
    try {
      values.push(JSON.parse(text.slice(start, Math.max(start, end)), withoutNulls));
      opening.lastIndex = end;
    } catch {
      // Not JSON after all. What it encloses may still be.
    }
  }
  return values;
}

type Entry = Record<string, unknown>;

function entriesIn(value: unknown): Entry[] {
  if (Array.isArray(value)) return value.flatMap(entriesIn);
  if (typeof value !== "object" || value === null) return [];
  return "answers" in value ? entriesIn(value.answers) : [value as Entry];
}

/** Each practice's candidate, or why there is none. One bad entry spoils no other. */
export function readAnswers(
  text: string,
  practices: string[],
): Map<string, ParsedCandidate | Withholding> {
  const entries = jsonValuesIn(text).flatMap(entriesIn);

  const read = (practice: string): ParsedCandidate | Withholding => {
    const own = entries.filter((entry) => entry.practice === practice);
    if (own.length === 0) {
      return { reason: "answer_unreadable", detail: "The answer holds no JSON entry for it." };
    }
    if (new Set(own.map((entry) => JSON.stringify(entry))).size > 1) {
      return { reason: "candidate_invalid", detail: "The answer holds two entries for it." };
    }

    const parsed = candidate.safeParse(own[0]);
    if (parsed.success) return parsed.data;
    const [issue] = parsed.error.issues;
    return { reason: "candidate_invalid", detail: `${issue?.path.join(".")}: ${issue?.message}` };
  };
  return new Map(practices.map((practice) => [practice, read(practice)]));
}
