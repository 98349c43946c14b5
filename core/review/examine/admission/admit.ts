import { derivedId } from "../../../platform/digest.ts";
import { reviewLimits } from "../../../platform/limits.ts";
import { mask } from "../../../platform/masking/masking.ts";
import { cite, shorten } from "../../../platform/wording.ts";
import { isMarkedIntended } from "../../practices/intended.ts";
import type { SearchResult } from "../checkouts/checkout.ts";
import { fitFix } from "../fixes.ts";
import {
  type AdmittedProblem,
  type Example,
  type Outcome,
  type RefutedClaim,
  type Severity,
  severityRank,
} from "../observation.ts";
import { unfoundedRule } from "../rules/rules.ts";
import type { Withholding } from "../sources/capture.ts";
import type { Reader, View } from "../sources/view.ts";
import type {
  ParsedCandidate,
  ProposedCitation,
  ProposedProblem,
  ScriptUnread,
} from "./candidate.ts";
import { hasSubstance, type Located, locate, squeeze } from "./citations.ts";

/** Words that speak for the whole repository, which a model may use without declaring the claim. */
const sweepingClaim =
  /\b(?:(?:nowhere|anywhere)(?: else)? in (?:the|this) (?:repo(?:sitory)?|code ?base|project)|(?:repo(?:sitory)?|code ?base) (?:has no|contains no|lacks)|(?:does not|doesn't) exist in (?:the|this) (?:repo(?:sitory)?|code ?base))\b/i;

/**
 * Why a claim that the repository lacks something is not proved, or null. Searching for a part of
 * the name is enough, since whatever holds the name holds the part.
 */
export function unprovedAbsence(
  { absence, message }: ProposedProblem,
  searches: SearchResult[],
  byModel: boolean,
): Withholding | null {
  if (!absence && !(byModel && sweepingClaim.test(message))) return null;

  const thing = absence?.of.toLowerCase() ?? "";
  const naming = searches.filter(({ query }) => thing.includes(query.text.toLowerCase()));
  const whole = naming.filter(({ query, unsearched }) => !query.glob && unsearched === 0);
  if (whole.length === 0) {
    const detail =
      "A problem says that the repository lacks something, and no search of the whole checkout names it.";
    return { reason: "absence_not_searched", detail };
  }

  const fewest = Math.min(...whole.map(({ total }) => total));
  if (fewest === 0 || absence?.hitsAre?.trim()) return null;
  const detail = `The search for what a problem calls absent had ${fewest} hits, and it does not say what they are.`;
  return { reason: "absence_hits_unexplained", detail };
}

/** All that a candidate is checked against. None of it comes from whoever proposed it. */
export interface Grounds {
  practice: string;
  worstSeverity: Severity;
  /** Whether a model must say what triggers each problem, and what then happens. */
  needsTrigger?: boolean;
  reader: Reader;
  view: View;
  /** The searches that the server ran, and the checkout's files that the candidate cites. */
  searches: SearchResult[];
  checkoutFiles: ReadonlyMap<string, string>;
}

/** Only the model is told `quote`: they are words that it wrote, and nobody has checked them. */
export interface Refused extends Withholding {
  quote?: string;
}

/** A candidate that holds, for the part of the work that its proposer was shown. */
export interface Upheld {
  outcome: Outcome;
  summary: string;
  /** Two of these may share an identity until `conclude` numbers them. */
  problems: AdmittedProblem[];
  /** The places of those that were on lines marked as intended. */
  intended: string[];
  /** Why each of its other problems was left out. */
  refused: Refused[];
  refuted?: RefutedClaim[];
  /** The files of the problems that call something missing, which any push may supply. */
  lacking?: string[];
  examples: Example[];
  openQuestions: string[];
  unread?: ScriptUnread[];
}

export function isWithholding(value: object): value is Withholding {
  return "reason" in value;
}

export function prose(text: string): string {
  return shorten(mask(text.trim()), reviewLimits.proseCharacters);
}

function locateAll(proposed: ProposedCitation[], grounds: Grounds): Located[] | Refused {
  const located: Located[] = [];
  for (const citation of proposed.slice(0, reviewLimits.citationsPerProblem)) {
    const found = locate(citation, grounds.view, grounds.checkoutFiles);
    if (isWithholding(found)) return { ...found, quote: citation.quote };
    located.push(found);
  }
  return located;
}

/** Made of the line's words and never its number or the message, which both drift. */
function identityOf(practice: string, place: Located, omission: boolean): string {
  const { source, side = null } = place.citation;
  const inFile = source === "diff" || source === "checkout" || source === "file";
  const onWords = !place.wholeFile && (inFile || !omission);
  const words = onWords ? [side, squeeze(place.lines[0] ?? "")] : [];
  return derivedId("prb", practice, inFile ? place.basePath : source, ...words);
}

/** A field that is there only to pass the check, such as "x" or "n/a", counts as left out. */
function isStated(text = ""): boolean {
  return (text.match(/[\p{L}\p{N}]/gu)?.length ?? 0) >= 4 && !/^(?:none|unknown)$/i.test(text);
}

/**
 * The citation that ties a problem to the work. A script's word that a duty was skipped is enough.
 * A model must quote what made it a duty: the work's own lines, or its requirement.
 */
function placeOf(proposed: ProposedProblem, located: Located[], reader: Reader): Located | Refused {
  const quote = proposed.citations[0]?.quote ?? proposed.message;
  const [first] = located;
  if (!first) return { reason: "citation_missing", detail: "A problem has no citation.", quote };

  const telling = located.filter(
    (each, index) => reader === "script" || hasSubstance(proposed.citations[index] ?? {}, each),
  );
  const imposing =
    reader === "script"
      ? proposed.duty?.trim() && first
      : isStated(proposed.duty) &&
        telling.find(({ citation }) => citation.source === "requirement");
  const place = telling.find(({ own }) => own) ?? imposing;
  if (place) return place;

  if (telling.length === 0 || located.some(({ own }) => own)) {
    const detail = "A problem's quote is too slight to show anything. Quote the whole statement.";
    return { reason: "quote_without_substance", detail, quote };
  }
  const detail = "A problem quotes nothing that the work changed.";
  return { reason: "not_in_change", detail, quote };
}

function admitProblem(
  proposed: ProposedProblem,
  grounds: Grounds,
): AdmittedProblem | Refused | { intendedAt: string } {
  const located = locateAll(proposed.citations, grounds);
  if (isWithholding(located)) return located;

  const omission = Boolean(proposed.duty?.trim());
  const place = placeOf(proposed, located, grounds.reader);
  if (isWithholding(place)) return place;

  const byModel = grounds.reader === "model";
  const { trigger, effect } = proposed;
  if (byModel && grounds.needsTrigger && !(isStated(trigger) && isStated(effect))) {
    const detail = 'A problem of this practice needs a "trigger" and an "effect".';
    return { reason: "trigger_missing", detail, quote: proposed.message };
  }

  const unfounded = unfoundedRule(
    place.citation,
    located.map(({ citation }) => citation),
    grounds.view,
  );
  if (unfounded) return { ...unfounded, quote: proposed.message };

  const unproved = unprovedAbsence(proposed, grounds.searches, byModel);
  if (unproved) return { ...unproved, quote: proposed.message };

  const { practice, worstSeverity } = grounds;
  const counting = (line: string, offset: number): string =>
    grounds.view.ownMarksRefused && place.wrote(offset) ? "" : line;
  const marked = place.lines.some((line, index) =>
    isMarkedIntended(
      practice,
      counting(line, index),
      index === 0 ? counting(place.lineAbove, -1) : "",
      place.citation.path,
    ),
  );
  if (marked)
    return { intendedAt: cite({ path: place.citation.path, startLine: place.citation.startLine }) };

  const { severity = worstSeverity, message, suggestion } = proposed;
  const fix = place === located[0] ? fitFix(proposed, place, byModel) : undefined;
  return {
    identity: identityOf(practice, place, omission),
    severity: severityRank(severity) < severityRank(worstSeverity) ? worstSeverity : severity,
    message: prose(message),
    ...(trigger?.trim() && { trigger: prose(trigger) }),
    ...(effect?.trim() && { effect: prose(effect) }),
    ...(suggestion?.trim() && { suggestion: prose(suggestion) }),
    ...(fix !== undefined && { fix }),
    citations: [place, ...located.filter((other) => other !== place)].map(
      ({ citation }) => citation,
    ),
  };
}

/** Only files of the work can be named, so that a script's own text never stands as a path. */
function unreadOf({ unread = [] }: ParsedCandidate, { sources }: View): ScriptUnread[] {
  const named = new Map(unread.map((file) => [file.path, file]));
  const files = sources.diff?.files ?? (sources.file ? [sources.file] : []);
  return files.flatMap(({ path }) => named.get(path) ?? []);
}

/**
 * Each of a model's problems stands or falls alone, and a candidate with none left is refused. A
 * script's bad problem is a bug in it, and refuses the whole. A bad example is only left out.
 */
export function admit(
  candidate: ParsedCandidate,
  grounds: Grounds,
): Upheld | (Withholding & { refused?: Refused[] }) {
  const { outcome } = candidate;
  if ((outcome === "not_met") !== candidate.problems.length > 0) {
    const detail = `The outcome is ${outcome}, with ${candidate.problems.length} problems.`;
    return { reason: "candidate_invalid", detail };
  }

  const problems: AdmittedProblem[] = [];
  const intended: string[] = [];
  const refused: Refused[] = [];
  const lacking: string[] = [];
  for (const proposed of candidate.problems.slice(0, reviewLimits.problemsPerCandidate)) {
    const problem = admitProblem(proposed, grounds);
    if (isWithholding(problem)) refused.push(problem);
    else if ("intendedAt" in problem) intended.push(problem.intendedAt);
    else {
      problems.push(problem);
      if (proposed.duty || proposed.absence) lacking.push(problem.citations[0]?.path ?? "");
    }
  }
  const [first] = refused;
  if (first && (problems.length === 0 || grounds.reader === "script")) {
    return { reason: first.reason, detail: first.detail, refused };
  }
  const checked = Math.min(candidate.problems.length, reviewLimits.problemsPerCandidate);
  if (problems.length === 0 && checked < candidate.problems.length) {
    return { reason: "candidate_invalid", detail: "It has too many problems to check." };
  }

  const examples: Example[] = [];
  for (const { message, citations } of candidate.examples.slice(
    0,
    reviewLimits.asidesPerObservation,
  )) {
    const located = locateAll(citations, grounds);
    if (isWithholding(located)) {
      if (located.reason === "undeclared_source_cited" && grounds.reader === "script")
        return located;
    } else if (located.length > 0) {
      examples.push({
        message: prose(message),
        citations: located.map(({ citation }) => citation),
      });
    }
  }

  const excused = outcome === "not_met" && problems.length === 0;
  return {
    outcome: excused ? "met" : outcome,
    // A summary may speak of a problem that was refused.
    summary: excused || first ? "" : prose(candidate.summary),
    problems,
    intended,
    refused,
    lacking,
    examples,
    openQuestions: candidate.openQuestions.slice(0, reviewLimits.asidesPerObservation).map(prose),
    unread: grounds.reader === "script" ? unreadOf(candidate, grounds.view) : undefined,
  };
}

/** A candidate after its mend. What held the first time stays, whatever the mend says of it. */
export function withMend(first: Upheld, mended: Upheld | Withholding): Upheld {
  if (isWithholding(mended)) return first;

  const keyOf = ({ identity, citations }: AdmittedProblem): string =>
    `${identity} ${citations[0]?.startLine}`;
  const held = new Set(first.problems.map(keyOf));
  return {
    ...first,
    summary: mended.outcome === "not_met" ? mended.summary : "",
    problems: [...first.problems, ...mended.problems.filter((each) => !held.has(keyOf(each)))],
    intended: [...new Set([...first.intended, ...mended.intended])],
    refused: mended.refused,
    lacking: [...(first.lacking ?? []), ...(mended.lacking ?? [])],
  };
}

/** The paths whose text admission may need from the checkout. */
export function citedPaths({ problems, examples }: ParsedCandidate): string[] {
  const citations = [...problems, ...examples].flatMap(({ citations }) => citations);
  return [...new Set(citations.flatMap(({ path }) => path ?? []))];
}
