import type { ForgeCheck } from "../forges/checks.ts";
import { counted } from "../platform/wording.ts";
import { breakagesNoticed, type Rung } from "./ladder.ts";
import { labelOf } from "./matching.ts";
import { hasFailed } from "./reports/report.ts";
import { someOf } from "./reports/summary.ts";
import type { Sighting, Tally } from "./sightings.ts";

/** A sighting, with the digest of the evidence that holds its report. */
export interface Cited extends Sighting {
  evidence: string;
}

export type Answer = Omit<Rung, "name">;

export function notKnown(detail: string): Answer {
  return { answer: "not_known", detail, reportedBy: null, evidence: [] };
}

function reported(answer: Rung["answer"], detail: string, from: Cited[]): Answer {
  const evidence = [...new Set(from.map((sighting) => sighting.evidence))];
  return { answer, detail, reportedBy: "repository_code", evidence };
}

function total(tallies: (Tally | "untied" | undefined)[]): Tally {
  const sum: Tally = { failed: 0, passed: 0, broke: 0, note: null };
  for (const tally of tallies) {
    if (typeof tally !== "object") continue;
    sum.failed += tally.failed;
    sum.passed += tally.passed;
    sum.broke += tally.broke;
    sum.note ??= tally.note;
  }
  return sum;
}

/** One failure anywhere fails the check, and a skip satisfies nothing. */
export function testsPassed(sightings: Cited[]): Answer {
  const from = sightings.filter(({ tests }) => tests);
  const tests = from.flatMap((sighting) => sighting.tests ?? []);

  const [failure, ...others] = tests.filter(hasFailed);
  if (failure) {
    const names = someOf([...new Set([failure, ...others].map(labelOf))], 3);
    return reported("no", `Failed: ${names}.${failure.message ? ` ${failure.message}` : ""}`, from);
  }

  const passed = new Set(tests.filter(({ status }) => status === "passed").map(labelOf)).size;
  if (passed === 0) return reported("no", "It was skipped, and a skip satisfies nothing.", from);
  const retried = tests.some((test) => test.retried) ? ", but only after a retry" : "";
  return reported("yes", `${counted(passed, "test")} passed${retried}.`, from);
}

export function forgeCheckPassed(checks: (ForgeCheck & { evidence: string })[]): Answer {
  const worst =
    checks.find(({ state }) => state === "failed") ??
    checks.find(({ state }) => state !== "passed");
  const state = worst?.state ?? "passed";
  const undecided = state === "pending" || state === "waiting";
  return {
    answer: undecided ? "not_known" : state === "passed" ? "yes" : "no",
    detail: `The forge reports the CI check of this name as ${state}.`,
    reportedBy: "forge",
    evidence: checks.map(({ evidence }) => evidence),
  };
}

export function failedBefore(sightings: Cited[]): Answer {
  const from = sightings.filter(({ before }) => before);
  const { failed, passed, broke, note } = total(from.map(({ before }) => before));

  if (failed > 0) return reported("yes", "It ran on the base's code, and failed.", from);
  if (broke > 0) {
    const detail =
      passed > 0
        ? `On the base's code ${counted(passed, "test")} of it passed, and ${broke} did not import, build or run, which proves nothing.`
        : "On the base's code it did not import, build or run, which proves nothing.";
    return reported("not_known", note ? `${detail} ${note}` : detail, from);
  }
  if (passed > 0) return reported("no", "It passes on the base's code too.", from);
  return notKnown("Nothing shows it run on the base's code.");
}

export function notices(sightings: Cited[]): Answer {
  const from = sightings.filter(({ mutants }) => typeof mutants === "object");
  const { failed, passed, broke, note } = total(from.map(({ mutants }) => mutants));
  const undone = sightings.flatMap(({ unfinished }) => unfinished ?? []);

  if (failed + passed > 0) {
    const share = breakagesNoticed(failed, failed + passed);
    const detail = [share, ...(note ? [`Unnoticed: ${note}.`] : []), ...undone].join(" ");
    return reported(failed > 0 ? "yes" : "no", detail, from);
  }
  if (broke > 0) {
    const detail =
      "Each breakage broke the build, crashed it or made it hang, which proves nothing.";
    return reported("not_known", detail, from);
  }
  if (sightings.some(({ mutants }) => mutants === "untied")) {
    return notKnown("Mutants were reported, but none on the changed lines is tied to this check.");
  }
  return notKnown(["Nothing shows it run with the changed lines broken.", ...undone].join(" "));
}

export function touches(sightings: Cited[], noticed: Answer): Answer {
  const from = sightings.filter(({ lines }) => typeof lines === "object");
  const counts = from.flatMap(({ lines }) => (typeof lines === "object" ? lines : []));
  const [best] = counts.toSorted((a, b) => b.hit - a.hit || b.missed - a.missed);

  if (best && best.hit > 0) {
    const detail = `Alone, it ran ${best.hit} of ${counted(best.hit + best.missed, "changed line")}.`;
    return reported("yes", detail, from);
  }
  if (noticed.answer === "yes") {
    return {
      ...noticed,
      detail: "It failed when a changed line was broken, so it depends on one.",
    };
  }
  if (best && best.missed > 0) {
    return reported("no", `Alone, it ran none of ${counted(best.missed, "changed line")}.`, from);
  }
  if (best) return reported("not_known", "Its coverage measures none of the changed lines.", from);

  const untied = sightings.some(({ lines }) => lines === "untied");
  return notKnown(
    untied
      ? "Coverage was reported, but it cannot be tied to this check alone."
      : "No coverage was reported for it.",
  );
}
