import { digestOf } from "../../platform/digest.ts";
import { feedbackLimits } from "../../platform/limits.ts";
import { shorten } from "../../platform/wording.ts";
import type { Citation, Problem, Severity } from "../examine/observation.ts";
import type { BasisEntry, Destination, QuietReason } from "./feedback.ts";
import { concernedBy, silenceOf, titleOf } from "./policy.ts";
import { dismissalOf, findProblems, type Observed, type Said, type Situation } from "./problems.ts";
import { placeName } from "./wording.ts";

const problemsNamed = 3;

/** Feedback for the developer alone. It is plain text. */
interface PrivatePiece {
  destination: Exclude<Destination, "on_work">;
  observation: Observed;
  /** Equal for two pieces that would say the same. */
  topic: string;
  severity: Severity | null;
  headline: string;
  text: string;
  basis: BasisEntry[];
}

export interface PrivateSelection {
  pieces: PrivatePiece[];
  /** Why there would be none. */
  reason: QuietReason;
}

function sentence({ message, citations }: { message: string; citations: Citation[] }): string {
  const place = citations[0] ? `${placeName(citations[0])}: ` : "";
  return shorten(place + message, feedbackLimits.sentenceCharacters);
}

function basisOf(observation: Observed, problems: Problem[]): BasisEntry[] {
  const identities = problems.length > 0 ? problems.map(({ identity }) => identity) : [null];
  return identities.map((problem) => ({ observationId: observation.id, problem }));
}

function forPage(observation: Observed, title: string, open: Problem[]): PrivatePiece | null {
  const { absentProblems, examples, outcome } = observation;
  const problems = open.length > 0 ? open : absentProblems;
  const remarks = problems.length > 0 ? problems : outcome === "met" ? examples : [];
  if (remarks.length === 0) return null;

  const mood = open.length > 0 ? "To work on" : problems.length > 0 ? "Fixed" : "Done well";
  const more = remarks.length - problemsNamed;
  return {
    destination: "practice_page",
    observation,
    headline: `${mood}: ${title}`,
    topic: digestOf([mood, problems.map(({ identity }) => identity).sort()]),
    severity: open[0]?.severity ?? null,
    text: [
      ...remarks.slice(0, problemsNamed).map(sentence),
      ...(more > 0 ? [`And ${more} more.`] : []),
    ].join("\n"),
    basis: basisOf(observation, problems.slice(0, problemsNamed)),
  };
}

function opener(observation: Observed, title: string, problem: Problem): PrivatePiece {
  return {
    destination: "conversation",
    observation,
    topic: problem.identity,
    severity: problem.severity,
    headline: `Why does "${title}" matter here, and what would meet it?`,
    text: sentence(problem),
    basis: basisOf(observation, [problem]),
  };
}

export function topicKey(destination: Destination, practice: string, topic: string): string {
  return `${destination}/${practice}/${topic}`;
}

/** A line a practice for the developer's page, and the worst problem as something to talk about. */
export function selectPrivate(situation: Situation<Said>, told: Set<string>): PrivateSelection {
  const { policy, observations } = situation;
  const barOf = (observation: Observed): QuietReason | null =>
    silenceOf(policy, concernedBy(observation)) ??
    (observation.developerId === null ? "no_developer" : null);
  const open = findProblems(situation).filter(
    (one) => !barOf(one.observation) && !dismissalOf(situation, one),
  );

  const pieces = observations.flatMap((observation) => {
    const problems = open.filter((one) => one.observation === observation);
    if (barOf(observation) || (observation.outcome === "not_met" && problems.length === 0))
      return [];
    const title = titleOf(policy, observation.practice);
    return (
      forPage(
        observation,
        title,
        problems.map(({ problem }) => problem),
      ) ?? []
    );
  });
  const [worst] = open;
  if (worst && worst.problem.severity !== "trivial") {
    pieces.push(
      opener(worst.observation, titleOf(policy, worst.observation.practice), worst.problem),
    );
  }

  const bar = observations.filter(hasSomethingToSay).map(barOf).find(Boolean);
  return {
    pieces: pieces.filter(
      ({ destination, observation, topic }) =>
        !told.has(topicKey(destination, observation.practice, topic)),
    ),
    reason: pieces.length > 0 && worst ? "already_said" : (bar ?? "nothing_to_say"),
  };
}

export function hasSomethingToSay({ problems, absentProblems, examples }: Observed): boolean {
  return problems.length + absentProblems.length + examples.length > 0;
}
