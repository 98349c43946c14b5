import { witnessLimits } from "../platform/limits.ts";
import { mask } from "../platform/masking/masking.ts";
import { counted, shorten } from "../platform/wording.ts";
import { alteredTestFiles } from "./files.ts";
import { labelOf, titleOf } from "./matching.ts";
import type { ChangedFile } from "./reports/probe.ts";
import { ranAndFailed, type TestCase, type TestName } from "./reports/report.ts";

const namesShown = 25;
const nameCharacters = 160;

/** Some tools put the time of the run in a suite's name, so it counts only where there is no class. */
function keyOf({ name, group, suite, file }: TestName): string {
  return [group, group === undefined ? suite : "", file, name].join("\0");
}

function testOf(key: string): TestName {
  const [group, suite, file, ...name] = key.split("\0").map((part) => part || undefined);
  return { name: name.join("\0"), group, suite, file };
}

/** Those of `gone` that no test of `come` is like. Each stands in for one. */
function unanswered(
  gone: TestName[],
  come: TestName[],
  likeness: (test: TestName) => string,
): TestName[] {
  if (gone.length === 0) return gone;
  const standIns = Map.groupBy(come, likeness);
  return gone.filter((test) => !standIns.get(likeness(test))?.pop());
}

/** Two machines check one file out under different folders. */
function nameAndFile({ name, group, suite, file }: TestName): string {
  const parts = [name, group ?? suite, file];
  return parts.map((part) => part?.replace(/^(?:[A-Za-z]:)?[/\\].*[/\\]/, "")).join("\n");
}

/**
 * Compares the tests that ran at two commits. The base's reports come first, so that with none the
 * head's cost nothing. Namesakes in one report are counted; a report that comes twice counts once.
 */
export class Roll {
  /** Each test's place in the two lists of how often it ran. */
  readonly #places = new Map<string, number>();
  readonly #runs = { base: [] as number[], head: [] as number[] };
  #headSeen = false;

  /** Tools report a file that did not load as a test, which rightly goes once the file is mended. */
  takeBase(tests: TestCase[]): void {
    const ran = tests.filter((test) => test.status === "passed" || ranAndFailed(test));
    this.#take(ran, this.#runs.base);
  }

  takeHead(tests: TestCase[]): void {
    if (this.#places.size === 0) return;
    this.#headSeen = true;
    this.#take(
      tests.filter(({ status }) => status !== "skipped"),
      this.#runs.head,
    );
  }

  /** Null if the two could not be compared. A test that the change moved is not lost. */
  lost(changed: ChangedFile[]): TestName[] | null {
    if (!this.#headSeen || this.#places.size > witnessLimits.reportEntries) return null;

    const gone: TestName[] = [];
    const come: TestName[] = [];
    for (const [key, place] of this.#places) {
      const fewer = (this.#runs.base[place] ?? 0) - (this.#runs.head[place] ?? 0);
      for (let run = 0; run < Math.abs(fewer); run += 1)
        (fewer > 0 ? gone : come).push(testOf(key));
    }

    const mayHaveMoved =
      alteredTestFiles(changed).length > 0 || changed.some(({ status }) => status === "renamed");
    return unanswered(gone, come, mayHaveMoved ? titleOf : nameAndFile);
  }

  #take(tests: TestName[], most: number[]): void {
    if (this.#places.size > witnessLimits.reportEntries) return;
    const runs: number[] = [];
    for (const test of tests) {
      const key = keyOf(test);
      let place = this.#places.get(key);
      if (place === undefined) {
        place = this.#places.size;
        this.#places.set(key, place);
      }
      const count = (runs[place] ?? 0) + 1;
      runs[place] = count;
      most[place] = Math.max(most[place] ?? 0, count);
    }
  }
}

export function lostNames(tests: TestName[], atMost: number): string[] {
  return tests.slice(0, atMost).map((test) => shorten(mask(labelOf(test)), nameCharacters));
}

export function lostSentence(lost: TestName[]): string {
  if (lost.length === 0) return "Every test that was seen to run at the base still runs.";
  const more = lost.length > namesShown ? ` and ${lost.length - namesShown} more` : "";
  const names = lostNames(lost, namesShown).join(", ") + more;
  return `${counted(lost.length, "test")} ran at the base and did not run at this head: ${names}.`;
}
