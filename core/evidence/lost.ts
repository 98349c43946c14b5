import { shorten } from "../actions/inert.ts";
import { witnessLimits } from "../limits/witness.ts";
import type { ChangedFile } from "../reports/probe.ts";
import { ranAndFailed, type TestCase, type TestName } from "../reports/report.ts";
import { counted } from "../reports/summary.ts";
import { mask } from "../sources/masking.ts";
import type { EvidenceSource, Observed } from "./evidence.ts";
import { alteredTestFiles } from "./files.ts";
import { labelOf, titleOf } from "./matching.ts";

const namesShown = 25;
const namesKept = 300;
const nameCharacters = 160;

/** The tests that ran at one commit. Namesakes are counted, but a report that comes twice is not. */
export class Roll {
  /** Each run of a test, by its container and then its name. */
  readonly #places = new Map<
    string,
    { place: Omit<TestName, "name">; runs: Map<string, number> }
  >();
  size = 0;

  get isWhole(): boolean {
    return this.size <= witnessLimits.reportEntries;
  }

  take(tests: TestCase[]): void {
    // Some tools put the time of the run in a suite's name, so it counts only where there is no class.
    const placed = Map.groupBy(tests, ({ group, suite, file }) =>
      file ? `${group ?? suite}\n${file}` : (group ?? suite ?? ""),
    );
    for (const [key, held] of placed) {
      if (!this.isWhole) return;
      const runs = new Map<string, number>();
      for (const { name } of held) runs.set(name, (runs.get(name) ?? 0) + 1);

      const known = this.#places.get(key)?.runs;
      const { group, suite, file } = held[0] ?? {};
      if (known) {
        this.size -= known.size;
        for (const [name, count] of runs) known.set(name, Math.max(count, known.get(name) ?? 0));
      } else this.#places.set(key, { place: { group, suite, file }, runs });
      this.size += (known ?? runs).size;
    }
  }

  /** The tests that this roll has, and another lacks. */
  beyond(other: Roll): TestName[] {
    const tests: TestName[] = [];
    for (const [key, { place, runs }] of this.#places) {
      const theirs = other.#places.get(key)?.runs;
      for (const [name, count] of runs) {
        for (let run = theirs?.get(name) ?? 0; run < count; run += 1)
          tests.push({ ...place, name });
      }
    }
    return tests;
  }
}

/** Tools report a file that did not load as a test, which rightly goes once the file is mended. */
export function ranAtBase(test: TestCase): boolean {
  return test.status === "passed" || ranAndFailed(test);
}

export function runsAtHead({ status }: TestCase): boolean {
  return status !== "skipped";
}

/** Those of `gone` for which no test of `come` has the same key. Each stands in for one. */
function unanswered(
  gone: TestName[],
  come: TestName[],
  keyOf: (test: TestName) => string,
): TestName[] {
  if (gone.length === 0) return gone;
  const standIns = Map.groupBy(come, keyOf);
  return gone.filter((test) => !standIns.get(keyOf(test))?.pop());
}

/** Two machines check one file out under different folders. */
function nameAndFile({ name, group, suite, file }: TestName): string {
  const parts = [name, group ?? suite, file];
  return parts.map((part) => part?.replace(/^(?:[A-Za-z]:)?[/\\].*[/\\]/, "")).join("\n");
}

/** A test that moved is not lost. It can have moved only if the change took it out of a file. */
export function lostTests(base: Roll, head: Roll, changed: ChangedFile[]): TestName[] {
  const gone = base.beyond(head);
  if (gone.length === 0) return gone;

  const mayHaveMoved =
    alteredTestFiles(changed).length > 0 || changed.some(({ status }) => status === "renamed");
  return unanswered(gone, head.beyond(base), mayHaveMoved ? titleOf : nameAndFile);
}

function namesOf(tests: TestName[], atMost: number): string[] {
  return tests.slice(0, atMost).map((test) => shorten(mask(labelOf(test)), nameCharacters));
}

export function lostSentence(lost: TestName[]): string {
  if (lost.length === 0) return "Every test that was seen to run at the base still runs.";
  const more = lost.length > namesShown ? ` and ${lost.length - namesShown} more` : "";
  const names = namesOf(lost, namesShown).join(", ") + more;
  return `${counted(lost.length, "test")} ran at the base and did not run at this head: ${names}.`;
}

export function comparisonEvidence(
  head: string,
  lost: TestName[],
  source: EvidenceSource,
): Observed {
  return {
    kind: "artifact",
    name: "tests of the base",
    head,
    result: lost.length > 0 ? "failed" : "noted",
    summary: lostSentence(lost),
    source,
    data: { lostTests: lost.length, names: namesOf(lost, namesKept) },
    blob: null,
  };
}

/** The comparison with the base's tests, if there was one. */
export function comparisonIn(evidence: Observed[]): Observed | undefined {
  return evidence.find(({ kind, data }) => kind === "artifact" && "lostTests" in data);
}
