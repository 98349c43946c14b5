import * as z from "zod";
import {
  answerSchema,
  fieldsOf,
  jsonValuesIn,
  listOf,
  withLineNumbers,
} from "../../../models/reply.ts";
import { candidate, type ParsedCandidate } from "../admission/candidate.ts";
import { outcome, severity } from "../observation.ts";
import type { Withholding } from "../sources/capture.ts";

/**
 * What a model is asked to write, which is stricter than what is read. It is the same for every
 * call, since providers cache it as part of the prefix.
 */
export function reviewSchema(): Record<string, unknown> {
  const [text, line] = [z.string(), z.int()];
  const citations = z.array(
    z.object({
      source: text,
      path: text,
      startLine: line,
      endLine: line.optional(),
      quote: text,
      side: z.enum(["new", "old"]).optional(),
    }),
  );
  const problem = z.object({
    severity,
    message: text,
    suggestion: text.optional(),
    citations,
    duty: text.optional(),
    absence: z.object({ of: text, hitsAre: text.optional() }).optional(),
  });
  const answer = z.object({
    practice: text,
    outcome,
    summary: text,
    problems: z.array(problem).optional(),
    examples: z.array(z.object({ message: text, citations })).optional(),
    openQuestions: z.array(text).optional(),
  });
  const tool = z.object({
    tool: z.enum(["search", "read_file", "list_files"]),
    text: text.optional(),
    glob: text.optional(),
    path: text.optional(),
    startLine: line.optional(),
  });
  return answerSchema(z.object({ answers: z.array(answer), tools: z.array(tool) }).partial());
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

function textOf(value: unknown): string | undefined {
  return (typeof value === "string" && value.trim() !== "" && value) || undefined;
}

/** One of a fixed set of words, however it was spelt. */
function wordOf(value: unknown): string | undefined {
  const word = textOf(value)?.trim().toLowerCase().replace(/[ -]/g, "_");
  return synonyms.get(word ?? "") ?? word;
}

function tidyCitation(given: unknown): Entry {
  if (typeof given === "string") return { quote: given };

  const { line, startLine = line, file, path = file, ...rest } = fieldsOf(given);
  const lines = withLineNumbers({ startLine, endLine: rest.endLine });
  return {
    ...lines,
    source: wordOf(rest.source),
    path: textOf(path),
    side: ["new", "old"].find((side) => side === wordOf(rest.side)),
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
    suggestion: textOf(fields.suggestion),
    citations: listOf(fields.citations ?? fields.citation).map(tidyCitation),
    duty: textOf(fields.duty),
    absence: textOf(of) && { of, hitsAre: textOf(hitsAre) },
  };
}

function tidy(entry: Entry): Entry {
  return {
    outcome: wordOf(entry.outcome),
    summary: textOf(entry.summary),
    problems: listOf(entry.problems || []).map(tidyRemark),
    examples: listOf(entry.examples).map(tidyRemark),
    openQuestions: listOf(entry.openQuestions).filter(textOf),
  };
}

function entriesIn(value: unknown): Entry[] {
  if (Array.isArray(value)) return value.flatMap(entriesIn);
  const fields = fieldsOf(value);
  return "answers" in fields ? entriesIn(fields.answers) : [fields];
}

/** Each practice's candidate, or why there is none. One bad entry spoils no other. */
export function readAnswers(
  text: string,
  practices: string[],
): Map<string, ParsedCandidate | Withholding> {
  const entries = jsonValuesIn(text).flatMap(entriesIn);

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
