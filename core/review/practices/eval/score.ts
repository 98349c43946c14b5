import type { TrialOutcome } from "../trial.ts";
import type { EvalCase } from "./case.ts";
import { errorCases } from "./cases/errors.ts";
import { securityCases } from "./cases/security.ts";
import { testingCases } from "./cases/testing.ts";
import { wordingCases } from "./cases/wording.ts";

export interface Answered {
  example: EvalCase;
  /** One for each repeat. */
  trials: TrialOutcome[];
}

export interface Score {
  practice: string;
  cases: number;
  /** Faults found at their lines, faults not found, and problems reported where there was none. */
  caught: number;
  missed: number;
  falseAlarms: number;
  /** Answers that were withheld or undecided. On a case with a fault, each is also a miss. */
  unanswered: number;
  /** Null when there is nothing to divide by. */
  precision: number | null;
  recall: number | null;
  /** The share of pairs of repeats that ended alike. Null for a single repeat. */
  agreement: number | null;
  /** Candidates that admission refused, by reason, also those that were then mended. */
  refusals: Record<string, number>;
  inputTokens: number;
  outputTokens: number;
}

function mark({ practice, faultAt = [] }: EvalCase, { observations }: TrialOutcome) {
  const observed = observations.find((one) => one.practice === practice);
  const problems = observed?.problems ?? [];
  const right = problems.filter(({ citations }) =>
    citations.some(({ quote }) => faultAt.some((text) => quote.includes(text))),
  );
  return {
    caught: Number(right.length > 0),
    missed: Number(faultAt.length > 0 && right.length === 0),
    falseAlarms: problems.length - right.length,
    unanswered: Number(!observed || observed.outcome === "could_not_determine"),
  };
}

const sum = <Row>(rows: Row[], value: (row: Row) => number) =>
  rows.reduce((total, row) => total + value(row), 0);

const share = (part: number, whole: number) => (whole === 0 ? null : part / whole);

function agreeingPairs({ example, trials }: Answered): boolean[] {
  const endings = trials.map((trial) => {
    const { caught, falseAlarms, unanswered } = mark(example, trial);
    return `${caught} ${falseAlarms > 0} ${unanswered}`;
  });
  return endings.flatMap((ending, index) => endings.slice(index + 1).map((one) => one === ending));
}

function scoreOf(practice: string, answers: Answered[]): Score {
  const marks = answers.flatMap(({ example, trials }) => trials.map((one) => mark(example, one)));
  const trials = answers.flatMap((answer) => answer.trials);
  const refused = Map.groupBy(
    trials.flatMap(({ refusals }) => refusals),
    ({ reason }) => reason,
  );
  const pairs = answers.flatMap(agreeingPairs);
  const caught = sum(marks, (one) => one.caught);
  const missed = sum(marks, (one) => one.missed);
  const falseAlarms = sum(marks, (one) => one.falseAlarms);

  return {
    practice,
    cases: answers.length,
    caught,
    missed,
    falseAlarms,
    unanswered: sum(marks, (one) => one.unanswered),
    precision: share(caught, caught + falseAlarms),
    recall: share(caught, caught + missed),
    agreement: share(sum(pairs, Number), pairs.length),
    refusals: Object.fromEntries([...refused].map(([reason, all]) => [reason, all.length])),
    inputTokens: sum(trials, ({ usage }) => usage.inputTokens),
    outputTokens: sum(trials, ({ usage }) => usage.outputTokens),
  };
}

export function scoreAnswers(answers: Answered[]): { practices: Score[]; total: Score } {
  const byPractice = Map.groupBy(answers, ({ example }) => example.practice);
  return {
    practices: [...byPractice].map(([practice, own]) => scoreOf(practice, own)),
    total: scoreOf("all", answers),
  };
}

/** Written and labelled by a model. Half break their practice; the rest only look as if they might. */
export const evalCases: EvalCase[] = [
  ...wordingCases,
  ...testingCases,
  ...errorCases,
  ...securityCases,
];
