import type { LineNote } from "../../forges/talk.ts";
import { inertBlock, inertCode, inertLink, inertProse, inertText } from "../../outbox/inert.ts";
import { feedbackLimits } from "../../platform/limits.ts";
import { cite, counted, shorten } from "../../platform/wording.ts";
import { type Problem, type Severity, severityRank } from "../examine/observation.ts";
import { labelOf } from "./dispute.ts";
import { type Corrections, isRetired, type Location, stateOf } from "./feedback.ts";

const headlineCharacters = 160;

/** All that a model may word. The path, the lines, the quote and the severity are the observation's. */
export interface Words {
  message: string;
  suggestion?: string | undefined;
}

export function placeName(location: Location): string {
  const { source } = location;
  const inFile = source === "diff" || source === "file" || source === "checkout";
  return inFile ? cite(location) : location.path;
}

/** Where a note can sit, if the cited lines lie in one hunk of the diff. */
export function anchorOf(location: Location | null): Omit<LineNote, "body"> | null {
  if (!location?.anchor) return null;
  const { path, side = "new", startLine, endLine } = location;
  return { path, side, line: endLine, ...(startLine < endLine && { startLine }) };
}

function severityName(severity: Severity | null): string {
  return (severity ?? "minor").replace(/^./, (letter) => letter.toUpperCase());
}

function quoteBlock(quote: string): string[] {
  if (quote.trim() === "") return [];
  const lines = quote.split("\n");
  const shown = lines.slice(0, feedbackLimits.quoteLines);
  const text = [...shown, ...(shown.length < lines.length ? ["…"] : [])].join("\n");
  return [inertBlock(text, feedbackLimits.quoteCharacters)];
}

/** A piece's own words. They name no line or commit, so they hold while the problem moves. */
export function wordPiece(
  practiceTitle: string,
  problem: Problem,
  { message, suggestion }: Words = problem,
): { headline: string; text: string } {
  const { sentenceCharacters } = feedbackLimits;
  const paragraphs = [
    `**${severityName(problem.severity)}** · ${inertText(practiceTitle)}`,
    inertProse(message, sentenceCharacters),
    ...quoteBlock(problem.citations[0]?.quote ?? ""),
    ...(suggestion ? [`**Suggestion:** ${inertProse(suggestion, sentenceCharacters)}`] : []),
  ];
  const headline = shorten(message.replaceAll(/\s+/g, " ").trim(), headlineCharacters);
  return { headline, text: paragraphs.join("\n\n") };
}

export interface Shown extends Corrections {
  number: number;
  severity: Severity | null;
  headline: string;
  text: string;
  location: Location | null;
  placement: "note" | "summary" | null;
  url: string | null;
}

function closingMark(piece: Shown): string {
  const state = stateOf(piece);
  if (state === "disputed") return "**Disputed.** It will not be raised here again.";
  if (state === "fixed") {
    return isRetired(piece) ? "**Fixed.** The line that it quotes is gone." : "**Fixed.**";
  }
  return piece.reason === "practice_off"
    ? "**Closed.** Its practice was turned off."
    : "**Closed.** Its practice was edited, and no longer finds this.";
}

/** A note as it should read now. */
export function noteBody(piece: Shown): string {
  const state = stateOf(piece);
  if (state === "retracted") return "_Withdrawn: this note was incorrect._";
  if (state === "open" || state === "resolved") return piece.text;

  return `${closingMark(piece)}\n\n<details><summary>The note</summary>\n\n${piece.text}\n\n</details>`;
}

export interface SummaryFacts {
  pieces: Shown[];
  /** Problems that got no note, being trivial or past the limit. */
  counted: number;
  /** The lines of a list of what went unexamined. */
  unexamined: string[];
  /** The lines of a list of the exemptions that the change claims. */
  exemptions?: string[];
  partial: boolean;
  url: string;
}

function heading(piece: Shown): string {
  const place = piece.location ? ` · ${inertCode(placeName(piece.location))}` : "";
  return `**${labelOf(piece.number)}**${place}`;
}

function listed(piece: Shown): string {
  const link = piece.url ? ` (${inertLink("note", piece.url)})` : "";
  return `- ${heading(piece)} · ${severityName(piece.severity)}: ${inertProse(piece.headline)}${link}`;
}

function fixedList(fixed: Shown[]): string[] {
  const named = fixed.slice(-feedbackLimits.fixedListed);
  const lines = named.map((piece) => `- Fixed: ~~${inertText(piece.headline)}~~`);
  if (named.length < fixed.length)
    lines.push(`- And ${fixed.length - named.length} fixed earlier.`);
  return lines.length > 0 ? [lines.join("\n")] : [];
}

/** The one comment on the work. It names no commit or review, so it changes only with its news. */
export function summaryBody(facts: SummaryFacts): string {
  const { pieces, unexamined, exemptions = [], partial, url } = facts;
  const rank = ({ severity }: Shown): number => severityRank(severity ?? "trivial");
  const open = pieces
    .filter((piece) => stateOf(piece) === "open")
    .sort((a, b) => rank(a) - rank(b));
  const fixed = pieces.filter((piece) => stateOf(piece) === "fixed");
  const noted = open.filter(({ placement }) => placement === "note");
  const retired = pieces.filter((piece) => stateOf(piece) === "retired").length;
  const setAside = pieces.length - open.length - fixed.length - retired;
  const gaps = unexamined.length > 0;
  const nothingOpen = gaps || partial ? "nothing open in what was examined" : "no open notes";

  const closing = [
    facts.counted > 0 ? `${counted(facts.counted, "more problem")} got no note.` : "",
    setAside > 0 ? `${setAside} resolved, disputed or withdrawn.` : "",
    retired > 0 ? `${retired} closed by a change to the practices.` : "",
    partial && !gaps ? "Not everything could be examined." : "",
    `${inertLink("See the full review", url)}.`,
  ];
  const [first] = open;
  const howToDispute = first && [
    `<sub>Is one wrong? Reply \`/assay wrong REASON\` to its note, or comment \`/assay wrong ${labelOf(first.number)} REASON\`.</sub>`,
  ];

  return [
    `### Assay: ${first ? counted(open.length, "open problem") : nothingOpen}`,
    ...(noted.length > 0 ? [noted.map(listed).join("\n")] : []),
    ...open.flatMap((piece) => (noted.includes(piece) ? [] : ["---", heading(piece), piece.text])),
    ...(open.length > noted.length ? ["---"] : []),
    ...fixedList(fixed),
    ...(exemptions.length > 0
      ? ["**Exemptions that the change claims**", exemptions.join("\n")]
      : []),
    ...(gaps ? ["**Not examined**", unexamined.join("\n")] : []),
    closing.filter(Boolean).join(" "),
    ...(howToDispute ?? []),
  ].join("\n\n");
}
