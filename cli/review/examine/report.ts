import { styleText } from "node:util";
import { cite, clip, counted } from "../../../core/platform/wording.ts";
import {
  explain,
  explainExemption,
  isShortfall,
  placeOfExemption,
  reasonGroups,
} from "../../../core/review/examine/admission/reasons.ts";
import type {
  Admitted,
  AdmittedProblem,
  Citation,
  Severity,
} from "../../../core/review/examine/observation.ts";
import { linesOfFix, repeatKey } from "../../../core/review/examine/problem.ts";
import { type Reproduced, reproductionLines } from "../../../core/review/examine/reproduction.ts";
import { printable } from "../../platform/terminal.ts";

/** Spelt out here, since the shape that declares them would load zod into every command. */
export const worstFirst: readonly Severity[] = ["critical", "major", "minor", "trivial"];

/** As much of a review, or of a trial, as is shown. */
export interface Report {
  practices: { practice: string; status: string; reason: string | null; detail: string | null }[];
  observations: (Pick<
    Admitted,
    "outcome" | "summary" | "problems" | "openQuestions" | "coverage"
  > & {
    practice: string;
  })[];
  unexamined: { path: string; reason: string }[];
  /** Practices that the change weakens, and that were run as its base has them. */
  overruled?: { practice: string; detail: string }[];
}

const colours = { critical: "red", major: "red", minor: "yellow", trivial: "cyan" } as const;
const quotedLines = 6;
const quotedCharacters = 160;
const namedFiles = 12;

export function problemsOf(report: Report): (AdmittedProblem & { practice: string })[] {
  return report.observations
    .flatMap(({ practice, problems }) => problems.map((problem) => ({ ...problem, practice })))
    .sort((a, b) => worstFirst.indexOf(a.severity) - worstFirst.indexOf(b.severity));
}

/** 1 for a problem at or above `failOn`; else 2 if a practice was meant to run and could not. */
export function exitCodeOf(report: Report, failOn: Severity): number {
  const failing = worstFirst.slice(0, worstFirst.indexOf(failOn) + 1);
  if (problemsOf(report).some(({ severity }) => failing.includes(severity))) return 1;
  const fellShort = ({ status, reason }: Report["practices"][number]) =>
    status === "withheld" && isShortfall(reason ?? "");
  return report.practices.some(fellShort) ? 2 : 0;
}

const oneLine = (text: string) => printable(text).replaceAll(/\s+/g, " ").trim();

function placeOf({ path, startLine, side }: Citation): string {
  return `${cite({ path: oneLine(path), startLine })}${side === "old" ? " (removed)" : ""}`;
}

function quoteOf({ quote, startLine }: Citation): string[] {
  if (startLine < 1) return [];
  return printable(quote)
    .split("\n", quotedLines)
    .map((text, index) => {
      const shown = text.length > quotedCharacters ? `${clip(text, quotedCharacters)}…` : text;
      return `  ${styleText("dim", `${String(startLine + index).padStart(5)} |`)} ${shown}`;
    });
}

function fixLines({ fix }: AdmittedProblem): string[] {
  if (fix === undefined) return [];
  if (fix === "") return ["  Fix: delete the quoted lines."];
  const added = linesOfFix(printable(fix)).map(
    (text) => `        ${styleText("green", `+ ${text}`)}`,
  );
  return ["  Fix:", ...added];
}

/** One problem, and its repeats in other places. */
function problemLines([problem, ...repeats]: (AdmittedProblem &
  Reproduced & { practice: string })[]): string[] {
  if (!problem) return [];
  const { practice, severity, message, trigger, effect, suggestion } = problem;
  const [where, ...related] = problem.citations;
  const place = where ? `${styleText("bold", placeOf(where))}  ` : "";
  const cited = (word: string) => (citation: Citation) => [
    `  ${word} ${placeOf(citation)}`,
    ...quoteOf(citation),
  ];
  return [
    `${place}${styleText(colours[severity], severity)}  ${practice}`,
    `  ${oneLine(message)}`,
    ...(where ? quoteOf(where) : []),
    ...(trigger ? [`  When: ${oneLine(trigger)}`] : []),
    ...(effect ? [`  Then: ${oneLine(effect)}`] : []),
    ...related.flatMap((one) => cited(one.source === "rules" ? "Rule" : "See")(one)),
    ...(suggestion ? [`  ${oneLine(suggestion)}`] : []),
    ...fixLines(problem),
    ...reproductionLines(problem).map(printable),
    ...repeats.flatMap((repeat) => [
      ...repeat.citations.slice(0, 1).flatMap(cited("Also at")),
      ...fixLines(repeat),
      ...reproductionLines(repeat).map(printable),
    ]),
    "",
  ];
}

interface Gap {
  name: string;
  why: string;
}

function whyOf(reason: string, detail?: string | null): string {
  const { group, sentence } = explain(reason);
  return `${reasonGroups[group]}: ${detail || sentence}`;
}

function gapLines(gaps: Gap[], most: number): string[] {
  return [...Map.groupBy(gaps, ({ why }) => why)].flatMap(([why, alike]) => {
    const names = [...new Set(alike.map(({ name }) => oneLine(name)))];
    const more = names.length > most ? `, and ${names.length - most} more (see --format json)` : "";
    return [`  ${oneLine(why)}`, `    ${names.slice(0, most).join(", ")}${more}`];
  });
}

function unexaminedLines({ practices, observations, unexamined }: Report): string[] {
  const withheld = practices
    .filter(({ status }) => status !== "done" && status !== "reused")
    .map((entry) => ({
      name: entry.practice,
      why: whyOf(entry.reason ?? entry.status, entry.detail),
    }));
  const undecided = observations
    .filter(({ outcome }) => outcome === "could_not_determine")
    .map((one) => ({ name: one.practice, why: `${reasonGroups.could_not_tell}: ${one.summary}` }));
  const files = [...unexamined, ...observations.flatMap(({ coverage }) => coverage.unread)].map(
    ({ path, reason }) => ({ name: path, why: whyOf(reason) }),
  );

  const lines = [
    ...gapLines([...withheld, ...undecided], Infinity),
    ...gapLines(files, namedFiles),
  ];
  return lines.length > 0 ? ["Not examined:", ...lines] : ["Not examined: nothing."];
}

function exemptionLines({ observations, overruled = [] }: Report): string[] {
  const claimed = observations.flatMap(({ coverage }) => coverage.exemptions ?? []);
  const lines = gapLines(
    [
      ...overruled.map(({ practice, detail }) => ({ name: practice, why: detail })),
      ...claimed.map((one) => ({
        name: placeOfExemption(one),
        why: explainExemption(one),
      })),
    ],
    Infinity,
  );
  return lines.length > 0 ? ["Exemptions that the change claims:", ...lines] : [];
}

export function reportText(heading: string, report: Report): string {
  const title = styleText("bold", oneLine(heading));
  if (report.practices.length === 0) return `${title}\n\nThere is nothing to review.`;

  const problems = problemsOf(report);
  const alike = Map.groupBy(problems, (problem) => repeatKey(problem.practice, problem));
  const count = (wanted: string) =>
    report.observations.filter(({ outcome }) => outcome === wanted).length;
  const found = problems.length > 0 ? counted(problems.length, "problem") : "No problems";
  const examined = count("met") + count("not_met");
  const tally = `${found} in ${counted(examined, "practice")} examined; ${count("does_not_apply")} did not apply.`;

  return [
    title,
    "",
    ...[...alike.values()].flatMap(problemLines),
    tally,
    ...exemptionLines(report),
    ...unexaminedLines(report),
  ].join("\n");
}
