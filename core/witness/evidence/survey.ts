import type { ForgeCheck } from "../../forges/checks.ts";
import { isRefusal, type Refusal } from "../../platform/api/refusal.ts";
import { mask } from "../../platform/masking/masking.ts";
import type { Steps } from "../../platform/steps.ts";
import { shorten } from "../../platform/wording.ts";
import { type Criterion, climb, testEditsIn } from "../../proof/climb.ts";
import type { CriterionLadder } from "../../proof/ladder.ts";
import { Roll } from "../../proof/lost.ts";
import { labelOf } from "../../proof/matching.ts";
import type { ChangedFile } from "../../proof/reports/probe.ts";
import type { Report } from "../../proof/reports/read.ts";
import { hasFailed, type TestCase, type TestName } from "../../proof/reports/report.ts";
import { isRed } from "../../proof/reports/summary.ts";
import type { Cited } from "../../proof/rungs.ts";
import { sighting } from "../../proof/sightings.ts";
import { type EvidenceSource, evidenceDigest, type Observed, type Upload } from "./evidence.ts";
import { ciEvidence, comparisonEvidence, criterionEvidence, uploadEvidence } from "./pieces.ts";

const failuresKept = 50;
const lineCharacters = 700;
const citedPerRung = 10;

function failureLine(test: TestCase): string {
  return test.message ? `${labelOf(test)}: ${test.message}` : labelOf(test);
}

/** What a report says is the repository's text: it may be of any length, and may hold a credential. */
function shown(text: string): string {
  return shorten(mask(text), lineCharacters);
}

function fitToShow(ladder: CriterionLadder): CriterionLadder {
  const rungs = ladder.rungs.map((rung) => ({
    ...rung,
    detail: shown(rung.detail),
    evidence: rung.evidence.slice(0, citedPerRung),
  }));
  const flags = ladder.flags.map((flag) => ({ ...flag, detail: shown(flag.detail) }));
  return {
    ...ladder,
    rungs,
    flags,
    matched: ladder.matched.map(shown),
    nearMatches: ladder.nearMatches.map(shown),
  };
}

/** Takes a head's reports one at a time, and keeps only what bears on the criteria. */
export class Survey {
  readonly evidence: Observed[] = [];
  readonly unread: string[] = [];
  readonly #failing = new Set<string>();
  readonly #head: string;
  readonly #criteria: Criterion[];
  readonly #sightings: Cited[][];
  /** Tests that failed in a round that a later one replaced. */
  readonly #failedEarlier = new Set<string>();
  readonly #roll = new Roll();
  /** The base's reports of tests that show none of the named checks. */
  readonly #baseReports: Observed[] = [];
  /** What each run of the reporter found by its own comparison with the base. */
  readonly #compared: { lost: TestName[]; source: EvidenceSource }[] = [];
  #headSource: EvidenceSource | null = null;
  changed: ChangedFile[] = [];
  testsPassed = 0;

  constructor(head: string, criteria: Criterion[]) {
    this.#head = head;
    this.#criteria = criteria;
    this.#sightings = criteria.map(() => []);
  }

  get failingTests(): string[] {
    return [...this.#failing].map(shown);
  }

  takeFile(upload: Upload): void {
    if (upload.kind === "unreadable")
      this.unread.push(`${upload.name} was not read: ${upload.detail}.`);
    else this.evidence.push(uploadEvidence(this.#head, upload, "noted"));
  }

  *takeReport(upload: Upload, report: Report | Refusal): Steps<void> {
    if (isRefusal(report)) {
      this.takeFile({ ...upload, kind: "unreadable", detail: report.detail });
      return;
    }

    const verdict = isRed(report) ? "failed" : "passed";
    const ran =
      "tests" in report &&
      (isRed(report) || report.tests.some(({ status }) => status === "passed"));
    const piece = uploadEvidence(this.#head, upload, ran ? verdict : "noted");
    this.evidence.push(piece);
    yield* this.#sight(piece, report, { recordedFor: upload.recordedFor });
    if (!("tests" in report)) return;

    this.#headSource ??= upload.source;
    yield;
    this.#roll.takeHead(report.tests);
    yield;
    if (report.kind === "assay_probe" && report.lost) {
      this.#compared.push({ lost: report.lost, source: upload.source });
    }

    this.testsPassed += report.tests.filter(({ status }) => status === "passed").length;
    const failures = report.tests.filter(hasFailed).slice(0, failuresKept).map(failureLine);
    for (const line of [...report.faults, ...failures]) {
      if (this.#failing.size < failuresKept) this.#failing.add(line);
    }
  }

  takeReplaced(report: Report | Refusal): void {
    if (!("tests" in report)) return;
    for (const test of report.tests.filter(hasFailed)) this.#failedEarlier.add(labelOf(test));
  }

  /**
   * The base's reports are taken before the head's. One is evidence if it was pushed and shows a named
   * check, or if it is compared with the head's.
   */
  *takeBaseReport(base: string, upload: Upload, report: Report | Refusal): Steps<void> {
    if (!("tests" in report)) return;
    yield;
    this.#roll.takeBase(report.tests);
    yield;
    const piece = uploadEvidence(base, { ...upload, name: `${upload.name}, at the base` }, "noted");
    const pushed = upload.source.via !== "ci_artifact";
    if (pushed && (yield* this.#sight(piece, report, { atBase: true }))) this.evidence.push(piece);
    else this.#baseReports.push(piece);
  }

  /** The ladder, and the `criterion_check` evidence that follows from it. */
  conclude(forgeChecks: ForgeCheck[]): { ladder: CriterionLadder[]; evidence: Observed[] } {
    const head = this.#head;
    const checks = forgeChecks.map((check) => ({
      ...check,
      evidence: evidenceDigest(ciEvidence(head, check)),
    }));
    const pieces = [...this.evidence, ...forgeChecks.map((check) => ciEvidence(head, check))];
    const sources = new Map<string, EvidenceSource>(
      pieces.map((piece) => [evidenceDigest(piece), piece.source]),
    );

    const { changed } = this;
    const edits = testEditsIn(changed);
    const climbed = new Map<string, CriterionLadder>();
    const ladder = this.#criteria.map((criterion, index) => {
      const key = JSON.stringify([criterion.check, criterion.offered]);
      const same = climbed.get(key);
      if (same) return { ...same, criterion: index + 1, text: criterion.text };

      const sightings = (this.#sightings[index] ?? []).map((sighting) =>
        this.#withRetries(sighting),
      );
      const own = fitToShow(climb(index + 1, criterion, { sightings, checks, changed }, edits));
      climbed.set(key, own);
      return own;
    });
    const said = ladder.flatMap((criterion) => criterionEvidence(head, criterion, sources));
    return { ladder, evidence: [...this.evidence, ...this.#compareWithBase(), ...said] };
  }

  /** A test may be in a report that was not read, so then only the reporter's own comparison counts. */
  #compareWithBase(): Observed[] {
    const comparisons = [...this.#compared];
    const source = this.#headSource;
    const byReports = this.unread.length === 0 && source && this.#roll.lost(this.changed);
    if (byReports) comparisons.push({ lost: byReports, source });

    const [first] = comparisons.toSorted((a, b) => b.lost.length - a.lost.length);
    if (!first) return [];
    const lost = new Map(
      comparisons.flatMap((one) => one.lost).map((test) => [labelOf(test), test]),
    );
    const named = lost.size > first.lost.length ? [...lost.values()] : first.lost;
    return [
      ...(byReports ? this.#baseReports : []),
      comparisonEvidence(this.#head, named, first.source),
    ];
  }

  #withRetries(sighting: Cited): Cited {
    if (this.#failedEarlier.size === 0) return sighting;
    const tests = sighting.tests?.map((test) =>
      this.#failedEarlier.has(labelOf(test)) ? { ...test, retried: true as const } : test,
    );
    return { ...sighting, tests };
  }

  *#sight(
    piece: Observed,
    report: Report,
    setting: { atBase?: true; recordedFor?: string | null },
  ): Steps<boolean> {
    const evidence = evidenceDigest(piece);
    const checks = [...new Set(this.#criteria.flatMap(({ check }) => check ?? []))];
    const sightings = yield* sighting(checks, report, { ...setting, changed: this.changed });

    let seen = false;
    for (const [index, { check }] of this.#criteria.entries()) {
      const sighting = (check !== null && sightings[checks.indexOf(check)]) || {};
      if (Object.keys(sighting).length === 0) continue;
      this.#sightings[index]?.push({ ...sighting, evidence });
      seen = true;
    }
    return seen;
  }
}
