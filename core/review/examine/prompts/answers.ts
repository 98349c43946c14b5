import * as z from "zod";
import {
  answerSchema,
  fieldsOf,
  jsonValuesIn,
  listOf,
  withLineNumbers,
} from "../../../models/reply.ts";
import { candidate, type ParsedCandidate, type ProposedCitation } from "../admission/candidate.ts";
import { outcome, severity } from "../observation.ts";
import type { Withholding } from "../sources/capture.ts";

export function citationsShape(): z.ZodType {
  return z.array(
    z.object({
      source: z.string(),
      path: z.string(),
      startLine: z.int(),
      endLine: z.int().optional(),
      quote: z.string(),
      side: z.enum(["new", "old"]).optional(),
    }),
  );
}

export function toolsShape(): z.ZodType {
  return z.array(
    z.object({
      tool: z.enum(["search", "read_file", "list_files"]),
      text: z.string().optional(),
      glob: z.string().optional(),
      path: z.string().optional(),
      startLine: z.int().optional(),
      endLine: z.int().optional(),
    }),
  );
}

/**
 * What a model is asked to write, which is stricter than what is read. It is the same for every
 * call, since providers cache it as part of the prefix. Reasons come before verdicts, because a
 * model that decodes by it writes in its order.
 */
export function reviewSchema(): Record<string, unknown> {
  const text = z.string();
  const problem = z.object({
    citations: citationsShape(),
    trigger: text.optional(),
    effect: text.optional(),
    message: text,
    severity,
    suggestion: text.optional(),
    fix: text.optional(),
    duty: text.optional(),
    absence: z.object({ of: text, hitsAre: text.optional() }).optional(),
  });
  const answer = z.object({
    practice: text,
    problems: z.array(problem).optional(),
    summary: text.optional(),
    outcome,
    examples: z.array(z.object({ message: text, citations: citationsShape() })).optional(),
    openQuestions: z.array(text).optional(),
  });
  return answerSchema(
    z.object({
      analysis: z.array(text),
      answers: z.array(answer).optional(),
      tools: toolsShape().optional(),
    }),
  );
}

type Entry = Record<string, unknown>;

const synonyms = new Map([
  ["unmet", "not_met"],
  ["not_applicable", "does_not_apply"],
  ["n/a", "does_not_apply"],
  ["cannot_determine", "could_not_determine"],
  ["blocker", "critical"],
  ["high", "major"],
  ["medium", "minor"],
  ["moderate", "minor"],
  ["low", "trivial"],
  ["info", "trivial"],
  ["nit", "trivial"],
]);

export function textOf(value: unknown): string | undefined {
  return (typeof value === "string" && value.trim() !== "" && value) || undefined;
}

/** One of a fixed set of words, however it was spelt. */
export function wordOf(value: unknown): string | undefined {
  const word = textOf(value)?.trim().toLowerCase().replace(/[ -]/g, "_");
  return synonyms.get(word ?? "") ?? word;
}

export function tidyCitation(given: unknown): ProposedCitation {
  if (typeof given === "string") return { quote: given };

  const { line, startLine = line, file, path = file, ...rest } = fieldsOf(given);
  const lines = withLineNumbers({ startLine, endLine: rest.endLine });
  return {
    startLine: lines.startLine as number | undefined,
    endLine: lines.endLine as number | undefined,
    source: wordOf(rest.source),
    path: textOf(path),
    side: (["new", "old"] as const).find((side) => side === wordOf(rest.side)),
    quote: rest.quote === undefined ? undefined : listOf(rest.quote).join("\n"),
  };
}

/** A problem or an example. One with no message is left uncited, so admission refuses it alone. */
function tidyRemark(given: unknown): Entry {
  const fields = fieldsOf(given);
  const message = textOf(fields.message);
  if (!message) return { message: textOf(given) ?? "(no message)", citations: [] };

  const { of = fields.absence, hitsAre } = fieldsOf(fields.absence);
  return {
    message,
    severity: severity.safeParse(wordOf(fields.severity)).data,
    trigger: textOf(fields.trigger),
    effect: textOf(fields.effect),
    suggestion: textOf(fields.suggestion),
    fix: typeof fields.fix === "string" ? fields.fix : undefined,
    citations: listOf(fields.citations ?? fields.citation).map(tidyCitation),
    duty: textOf(fields.duty),
    absence: textOf(of) && { of, hitsAre: textOf(hitsAre) },
  };
}

function tidy(entry: Entry): Entry {
  const problems = listOf(entry.problems || []).map(tidyRemark);
  return {
    outcome: wordOf(entry.outcome) ?? (problems.length > 0 ? "not_met" : undefined),
    summary: textOf(entry.summary),
    problems,
    examples: listOf(entry.examples).map(tidyRemark),
    openQuestions: listOf(entry.openQuestions).filter(textOf),
  };
}

function entriesIn(value: unknown): Entry[] {
  if (Array.isArray(value)) return value.flatMap(entriesIn);
  const fields = fieldsOf(value);
  return "answers" in fields ? entriesIn(fields.answers) : [fields];
}

export function entriesOf(reply: string): Entry[] {
  return jsonValuesIn(reply).flatMap(entriesIn);
}

/** Each practice's candidate, or why there is none. One bad entry spoils no other. */
export function readAnswers(
  text: string,
  practices: string[],
): Map<string, ParsedCandidate | Withholding> {
  const entries = entriesOf(text);

  const read = (practice: string): ParsedCandidate | Withholding => {
    const own = entries
      .filter((entry) => textOf(entry.practice)?.trim().toLowerCase() === practice)
      .map(tidy);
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
