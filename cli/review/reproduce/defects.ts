import { cite } from "../../../core/platform/wording.ts";
import { editText } from "../../../core/review/examine/edits.ts";
import { type AdmittedProblem, severityRank } from "../../../core/review/examine/observation.ts";
import { isInFile } from "../../../core/review/examine/problem.ts";
import type { Mend, Reproduced, Reproduction } from "../../../core/review/examine/reproduction.ts";
import type { ObservationView } from "../../../core/review/examine/views.ts";
import type { Draft } from "../../../core/review/reproduce/draft.ts";
import {
  anyFailed,
  type Flaw,
  failsAsNamed,
  regressionOf,
  withDecoy,
} from "../../../core/review/reproduce/judge.ts";
import { type Bench, withBench } from "./bench.ts";
import { pastLimit, type Reproducing, Subject, triedAtMost, writeTest } from "./writer.ts";

export type Verdict = Reproduction | { status: "withdrawn"; test: Pick<Draft, "path" | "text"> };

type Setting = Reproducing & { base: string; head: string };

function offeredFix({ fix, citations: [place] }: AdmittedProblem): Mend | null {
  if (fix === undefined || !place) return null;
  const { path, startLine, endLine, quote } = place;
  return { path, startLine, endLine, before: quote, after: fix };
}

/** Null if the draft passes with the fix, fails again without it, and the project's tests allow it. */
async function flawWith(subject: Subject, draft: Draft, mend: Mend): Promise<Flaw | null> {
  const { text, at } = subject;
  const edit = { ...mend, fix: mend.after };
  const { text: fixed } = await editText(text, text, [edit], async () => false);

  const mended = await subject.sight(draft, withDecoy(at.path, fixed, mend.before));
  if ("flaw" in mended) return { ...mended, flaw: `With the fix: ${mended.flaw}` };
  if ("failed" in mended)
    return { flaw: "The test fails with the fix too.", said: mended.failed[0].message };

  const again = await subject.sight(draft, withDecoy(at.path, text, mend.after));
  if (!("failed" in again))
    return { flaw: "The test does not always fail, or it reads the code's text." };

  const related = (code: string) => subject.run({ [at.path]: code }, { relatedTo: [at.path] });
  const withFix = await related(fixed);
  return anyFailed(withFix) ? regressionOf(withFix, await related(text)) : null;
}

async function judge(
  subject: Subject,
  offered: Mend | null,
  draft: Draft,
): Promise<Verdict | Flaw> {
  const atHead = await subject.sightAtHead(draft);
  if ("flaw" in atHead) return atHead;
  if ("passed" in atHead)
    return { status: "withdrawn", test: { path: draft.path, text: draft.text } };

  const stray = atHead.failed.find((failed) => !failsAsNamed(failed, draft.error));
  if (stray) {
    const flaw = "The test fails on neither an assertion nor the error that was named.";
    return { flaw, said: stray.message };
  }

  let flaw: Flaw = { flaw: "The test fails, but there is no fix to pass it with." };
  for (const mend of [offered, draft.fix].filter((one) => one != null)) {
    const found = await flawWith(subject, draft, mend);
    const test = subject.written(draft, atHead.failed[0]);
    if (!found) return { status: "reproduced", test, ...(mend !== offered && { fix: mend }) };
    flaw = found;
  }
  return flaw;
}

async function verdictOn(
  bench: Bench,
  problem: AdmittedProblem,
  setting: Setting,
): Promise<Verdict> {
  const { message, trigger, effect, fix, citations } = problem;
  const [place] = citations;
  const subject = place ? await Subject.at(bench, place) : "It names no place.";
  if (typeof subject === "string") return { status: "not_reproduced", reason: subject };

  setting.say?.(`Writing a test for ${cite(subject.at)}.`);
  const cited = citations.map(({ path, startLine, endLine, quote, side }) => {
    return { path, startLine, endLine, quote, removed: side === "old" || undefined };
  });
  const question = { kind: "DEFECT", message, trigger, effect, cited, fix } as const;
  const settled = await writeTest<Verdict>(
    subject,
    setting,
    { question, base: setting.base },
    (draft) => judge(subject, offeredFix(problem), draft),
  );
  return typeof settled === "string" ? { status: "not_reproduced", reason: settled } : settled;
}

/** What running a written test shows of each claim, in their order. */
export async function reproduceClaims(
  claims: AdmittedProblem[],
  setting: Setting,
): Promise<Verdict[]> {
  if (claims.length === 0) return [];
  const untried = (reason: string): Verdict => ({ status: "not_reproduced", reason });
  return withBench(setting, async (bench) => {
    if (typeof bench === "string") {
      setting.say?.(bench);
      return claims.map(() => untried(bench));
    }
    return Promise.all(
      claims.map((claim, index) =>
        index < triedAtMost ? verdictOn(bench, claim, setting) : untried(pastLimit),
      ),
    );
  });
}

function isDefect({ trigger, effect, citations: [place] }: AdmittedProblem): boolean {
  return Boolean((trigger || effect) && place && isInFile(place));
}

/** A fix that the test did not pass with is offered no longer. */
function withReproduction<Problem extends AdmittedProblem>(
  problem: Problem,
  reproduction: Reproduction,
): Problem & Reproduced {
  if (reproduction.status !== "reproduced" || !reproduction.fix)
    return { ...problem, reproduction };

  const { fix, ...tested } = reproduction;
  const [place] = problem.citations;
  const inPlace =
    place?.side !== "old" && place?.startLine === fix.startLine && place.endLine === fix.endLine;
  return inPlace
    ? { ...problem, fix: fix.after, reproduction: tested }
    : { ...problem, fix: undefined, reproduction };
}

export interface ReproducedObservation extends ObservationView {
  problems: (ObservationView["problems"][number] & Reproduced)[];
  /** Claims whose test passed. They are recorded, and never said. */
  withdrawn?: (AdmittedProblem & { test: Pick<Draft, "path" | "text"> })[];
}

/** The observations, once a test has been written and run for each of their defects, worst first. */
export async function reproduceDefects(
  observations: ObservationView[],
  setting: Setting,
): Promise<ReproducedObservation[]> {
  const defects = observations
    .flatMap(({ problems, measuredBy }) =>
      measuredBy === "model" ? problems.filter(isDefect) : [],
    )
    .sort((a, b) => severityRank(a.severity) - severityRank(b.severity));
  const verdicts = await reproduceClaims(defects, setting);

  return observations.map((observation) => {
    const problems: ReproducedObservation["problems"] = [];
    const withdrawn: ReproducedObservation["withdrawn"] = [];
    for (const problem of observation.problems) {
      const verdict = verdicts[defects.indexOf(problem)];
      if (verdict?.status === "withdrawn") withdrawn.push({ ...problem, test: verdict.test });
      else problems.push(verdict ? withReproduction(problem, verdict) : problem);
    }
    if (withdrawn.length === 0) return { ...observation, problems };

    const clean = observation.coverage.complete ? "met" : "could_not_determine";
    const outcome = problems.length > 0 ? observation.outcome : clean;
    // The summary may speak of a claim that fell.
    return { ...observation, outcome, summary: "", problems, withdrawn };
  });
}
