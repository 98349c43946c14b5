import { existsSync, readFileSync } from "node:fs";
import { describeFailure } from "../../../../core/proof/reports/failure.ts";
import { hasFailed, type TestStatus } from "../../../../core/proof/reports/report.ts";
import type { Run, TestResult } from "../tool.ts";

interface Begun {
  /** As pytest takes it, in the package's folder. */
  begins: string;
  file: string;
  line: number;
}

interface Ended {
  status: TestStatus;
  durationMs: number;
  reached: number[];
  said?: string;
  retried?: true;
}

/** A line of the file that assay_pytest.py writes for a run. */
type Entry = Begun | Ended | { unloaded: Run["unloaded"] } | { onLoad: number[]; files: string[] };

function textAt(path: string): string {
  return existsSync(path) ? readFileSync(path, "utf8") : "";
}

function entriesAt(out: string): Entry[] {
  return textAt(out)
    .split("\n")
    .slice(0, -1)
    .map((line) => JSON.parse(line));
}

/** Named as pytest's own JUnit report names it. */
function resultOf({ begins: id, file, line }: Begun, { said, ...ended }: Ended): TestResult {
  const within = id.slice(id.indexOf("::") + 2);
  const classes = (within.split("[")[0] ?? "").split("::").slice(0, -1);
  const test: TestResult = {
    id,
    file,
    line,
    name: within.slice(classes.map((name) => `${name}::`).join("").length),
    group: [
      id.slice(0, id.indexOf("::")).replace(/\.py$/, "").replaceAll("/", "."),
      ...classes,
    ].join("."),
    ...ended,
  };
  return hasFailed(test) ? { ...test, ...describeFailure(test, [said]) } : test;
}

export function readRun(out: string, timedOut: boolean): Run {
  const run: Run = { tests: [], reachedOnLoad: {}, unloaded: [], timedOut, fault: null };
  let begun: Begun | undefined;
  let finished = false;

  for (const entry of entriesAt(out)) {
    if ("begins" in entry) {
      begun = entry;
    } else if ("status" in entry && begun) {
      run.tests.push(resultOf(begun, entry));
      begun = undefined;
    } else if ("unloaded" in entry) {
      run.unloaded = entry.unloaded;
    } else if ("onLoad" in entry) {
      finished = true;
      // A module loads once for all test files, so any of them may depend on what it did then.
      for (const file of entry.onLoad.length > 0 ? entry.files : [])
        run.reachedOnLoad[file] = entry.onLoad;
    }
  }
  if (finished || timedOut) return run;

  if (begun) {
    const said = "Python ended during this test";
    run.tests.push(resultOf(begun, { status: "errored", durationMs: 0, reached: [], said }));
  }
  const printed = textAt(`${out}.log`).trim().slice(-2000);
  const conftest = /while loading conftest '(.+)'/.exec(printed)?.[1];
  if (conftest) run.unloaded.push({ file: conftest, message: printed });
  else run.fault = begun ? `Python ended during ${begun.begins}` : printed || "pytest ended early";
  return run;
}
