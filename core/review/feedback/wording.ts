import type { LineNote, SuggestionSyntax } from "../../forges/talk.ts";
import {
  exactBlock,
  inertBlock,
  inertCode,
  inertLink,
  inertProse,
  inertText,
} from "../../outbox/inert.ts";
import { feedbackLimits } from "../../platform/limits.ts";
import { cite, counted, shorten } from "../../platform/wording.ts";
import {
  type Citation,
  type Problem,
  type Severity,
  severityRank,
} from "../examine/observation.ts";
import { isInFile, linesOfFix } from "../examine/problem.ts";
import { type Reproduced, reproductionBlocks } from "../examine/reproduction.ts";
import { isRule } from "../examine/rules/rules.ts";
import { labelOf } from "./dispute.ts";
import { type Corrections, isRetired, type Location, stateOf } from "./feedback.ts";

const headlineCharacters = 160;

/** All that a model may word. The path, the lines, the quote and the severity are the observation's. */
export interface Words {
  message: string;
  suggestion?: string | undefined;
}

export function placeName(location: Location): string {
  return isInFile(location) ? cite(location) : location.path;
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

export function quoteBlock(quote: string): string[] {
  if (quote.trim() === "") return [];
  const lines = quote.split("\n");
  const shown = lines.slice(0, feedbackLimits.quoteLines);
  const text = [...shown, ...(shown.length < lines.length ? ["…"] : [])].join("\n");
  return [inertBlock(text, feedbackLimits.quoteCharacters)];
}

/** A forge that ties a note to one line shows that line, and the three above it. */
const linesShownAtNote = 4;
/** GitLab replaces no more lines than this above a note's own. */
const linesAboveAtMost = 100;
const relatedShown = 2;

function diffBlock(quote: string, fix: string): string {
  const removed = quote.split("\n").map((line) => `-${line}`);
  const added = linesOfFix(fix).map((line) => `+${line}`);
  return inertBlock([...removed, ...added].join("\n"), Infinity, "diff");
}

/** It names no line, only how many, so it holds wherever the quoted lines have moved to. */
function suggestionBlock(place: Citation, fix: string, syntax: SuggestionSyntax): string | null {
  const above = place.endLine - place.startLine;
  if (syntax === null || (syntax === "lines_above" && above > linesAboveAtMost)) return null;
  return exactBlock(
    linesOfFix(fix),
    syntax === "note_range" ? "suggestion" : `suggestion:-${above}+0`,
  );
}

/** What else a problem rests on: a rule of the team's, a definition, a caller. */
function relatedBlocks([, ...related]: Citation[]): string[] {
  return related
    .toSorted((a, b) => Number(isRule(b)) - Number(isRule(a)))
    .slice(0, relatedShown)
    .flatMap(({ source, path, quote, startLine }) => [
      // A rule's line is the base's, which no push moves.
      isRule({ source })
        ? `**Rule**, at ${inertCode(cite({ path, startLine }))}:`
        : `See ${inertCode(path)}${startLine < 1 ? "." : ":"}`,
      ...quoteBlock(startLine < 1 ? "" : quote),
    ]);
}

export interface Worded {
  headline: string;
  /** It stands alone, with its quote. */
  text: string;
  /** For a note on the quoted lines, which the forge shows itself. Null if no note can sit there. */
  noteText: string | null;
}

/** A piece's own words. They name no line or commit, so they hold while the problem moves. */
export function wordPiece(
  practiceTitle: string,
  problem: Problem & Reproduced,
  { message, suggestion }: Words = problem,
  syntax: SuggestionSyntax = null,
): Worded {
  const { trigger, effect, fix, citations } = problem;
  const [place] = citations;
  const prose = (text: string): string => inertProse(text, feedbackLimits.sentenceCharacters);
  const labelled = (label: string, text: string | undefined): string[] =>
    text ? [`**${label}:** ${prose(text)}`] : [];

  const written = (quote: string, mend: string | null): string =>
    [
      `**${severityName(problem.severity)}** · ${inertText(practiceTitle)}`,
      prose(message),
      // A fix shows the lines that it replaces.
      ...(mend ? [] : quoteBlock(quote)),
      ...labelled("When", trigger),
      ...labelled("Then", effect),
      ...relatedBlocks(citations),
      ...labelled("Suggestion", suggestion),
      ...(mend ? [mend] : []),
      ...reproductionBlocks(problem),
    ].join("\n\n");

  const headline = shorten(message.replaceAll(/\s+/g, " ").trim(), headlineCharacters);
  const diff = place && fix !== undefined ? diffBlock(place.quote, fix) : null;
  const text = written(place?.quote ?? "", diff);
  if (!place?.anchor) return { headline, text, noteText: null };

  const inSight = syntax === "note_range" || place.endLine - place.startLine < linesShownAtNote;
  const offered = fix === undefined ? null : suggestionBlock(place, fix, syntax);
  return { headline, text, noteText: written(inSight ? "" : place.quote, offered ?? diff) };
}

/** Makes one text from another: what stands from the first place up to the second gives way. */
export type Splice = [from: number, to: number, replacement: string];

/** A note differs from its piece's text in one block, so only that need be kept. */
export function spliceBetween(text: string, other: string): Splice {
  const shorter = Math.min(text.length, other.length);
  let [head, tail] = [0, 0];
  while (head < shorter && text[head] === other[head]) head++;
  while (head + tail < shorter && text.at(-1 - tail) === other.at(-1 - tail)) tail++;
  return [head, text.length - tail, other.slice(head, other.length - tail)];
}

type NoteWords = Pick<Shown, "text" | "noteText" | "noteSplice">;

export function noteTextOf({ text, noteText, noteSplice }: NoteWords): string {
  if (!noteSplice) return noteText ?? text;
  const [from, to, replacement] = noteSplice;
  return text.slice(0, from) + replacement + text.slice(to);
}

export interface Shown extends Corrections {
  number: number;
  severity: Severity | null;
  headline: string;
  text: string;
  noteText?: string | null;
  noteSplice?: Splice | null;
  location: Location | null;
  placement: "note" | "summary" | null;
  url: string | null;
}

function closingMark(piece: Shown): string {
  const state = stateOf(piece);
  if (piece.ruling === "upheld") return "**Withdrawn.** It was disputed, and an admin agreed.";
  if (state === "disputed") return "**Disputed.** It will not be raised here again.";
  if (state === "fixed") {
    return isRetired(piece) ? "**Fixed.** The line that it quotes is gone." : "**Fixed.**";
  }
  return piece.reason === "practice_off"
    ? "**Closed.** Its practice was turned off."
    : "**Closed.** Its practice was edited, and no longer finds this.";
}

function otherPlaces({ location }: Pick<Shown, "location">): string[] {
  const places = location?.repeats?.map((place) => inertCode(cite(place))) ?? [];
  return places.length > 0 ? [`**Also at:** ${places.join(", ")}`] : [];
}

/** A note while its problem is open. */
export function openNote(piece: NoteWords & Pick<Shown, "location">): string {
  return [noteTextOf(piece), ...otherPlaces(piece)].join("\n\n");
}

/** A note as it should read now. A closed one keeps its quote, and offers nothing to apply. */
export function noteBody(piece: Shown): string {
  const state = stateOf(piece);
  if (state === "retracted") return "_Withdrawn: this note was incorrect._";
  if (state === "open" || state === "resolved") {
    const stands = "**This stands.** It was disputed, and an admin rejected the dispute.\n\n";
    return (piece.ruling === "rejected" ? stands : "") + openNote(piece);
  }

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
  /** The full review, if there is a page for it. */
  url: string | null;
  /** Whether anybody can reply. By default, only to a text that links to its review. */
  answerable?: boolean;
  /** The newest `/assay wrong` named no note. */
  strayDispute?: boolean;
}

function heading(piece: Shown): string {
  const place = piece.location ? ` · ${inertCode(placeName(piece.location))}` : "";
  return `**${labelOf(piece.number)}**${place}`;
}

function listed(piece: Shown): string {
  const link = piece.url ? ` (${inertLink("note", piece.url)})` : "";
  const repeats = piece.location?.repeats?.length ?? 0;
  const more = repeats > 0 ? ` and ${counted(repeats, "more place")}` : "";
  return `- ${heading(piece)}${more} · ${severityName(piece.severity)}: ${inertProse(piece.headline)}${link}`;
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
    url === null ? "" : `${inertLink("See the full review", url)}.`,
  ];
  const [first] = open;
  const how = `Reply \`/assay wrong REASON\` to its note, or comment \`/assay wrong ${labelOf(first?.number ?? 1)} REASON\`.`;
  const howToDispute = facts.strayDispute
    ? `The last \`/assay wrong\` names no note, so it closed none. Is one wrong? ${how}`
    : `<sub>Is one wrong? ${how}</sub>`;

  return [
    `### Assay: ${first ? counted(open.length, "open problem") : nothingOpen}`,
    ...(noted.length > 0 ? [noted.map(listed).join("\n")] : []),
    ...open.flatMap((piece) =>
      noted.includes(piece) ? [] : ["---", heading(piece), piece.text, ...otherPlaces(piece)],
    ),
    ...(open.length > noted.length ? ["---"] : []),
    ...fixedList(fixed),
    ...(exemptions.length > 0
      ? ["**Exemptions that the change claims**", exemptions.join("\n")]
      : []),
    ...(gaps ? ["**Not examined**", unexamined.join("\n")] : []),
    closing.filter(Boolean).join(" "),
    ...(first && (facts.answerable ?? url !== null) ? [howToDispute] : []),
  ]
    .filter(Boolean)
    .join("\n\n");
}
