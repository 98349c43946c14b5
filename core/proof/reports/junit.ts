import { witnessLimits } from "../../platform/limits.ts";
import { describeFailure } from "./failure.ts";
import {
  hasFailed,
  type TestCase,
  type TestReport,
  type TestStatus,
  UnreadableReport,
} from "./report.ts";
import { type Attributes, copied, requireRoom, type XmlFormat } from "./xml.ts";

const statusOfChild = new Map<string, TestStatus>([
  ["failure", "failed"],
  ["error", "errored"],
  ["skipped", "skipped"],
]);
const worstFirst: TestStatus[] = ["failed", "errored", "skipped", "passed"];

const retries = new Set(["flakyFailure", "flakyError", "rerunFailure", "rerunError", "rerun"]);

/** GoogleTest, CTest, Eclipse and others give some results only by an attribute of the case. */
const statusOfWord: [word: RegExp, status: TestStatus][] = [
  [/^fail(?:ed|ure)?$/i, "failed"],
  [/^error(?:ed)?$/i, "errored"],
  [/^(?:notrun|disabled|skip(?:ped)?|suppressed|ignored|pending|untested)$/i, "skipped"],
];

function declaredStatus({ status, result, ignored, incomplete }: Attributes): TestStatus {
  if (ignored === "true" || incomplete === "true") return "skipped";
  if (status === undefined && result === undefined) return "passed";
  const said = statusOfWord.find(([word]) => word.test(status ?? "") || word.test(result ?? ""));
  return said?.[1] ?? "passed";
}

interface Suite {
  path: string | undefined;
  file: string | undefined;
}

/** Neighbouring cases mostly have one class and one file, and then share one string. */
function shared(text: string | undefined, previous: string | undefined): string | undefined {
  if (!text) return undefined;
  return text === previous ? previous : copied(text);
}

function openCase(
  attributes: Attributes,
  suite: Suite | undefined,
  previous: TestCase | undefined,
): TestCase {
  const group = attributes.classname ?? attributes.class;
  return {
    name: copied(attributes.name ?? ""),
    status: "passed",
    // Node's runner gives every test the class "test", which is also what people call their CI job.
    group: group === "test" ? undefined : shared(group, previous?.group),
    suite: suite?.path,
    file: shared(attributes.file ?? attributes.filepath, previous?.file) ?? suite?.file,
  };
}

/** Every `testcase` at any depth counts, each time that it appears. Totals are ignored. */
export function junitFormat(): XmlFormat<TestReport> {
  const tests: TestCase[] = [];
  const faults: string[] = [];
  const suites: Suite[] = [];
  const cases: TestCase[] = [];
  const declared: TestStatus[] = [];
  let failure: Attributes | undefined;
  let suiteCharacters = 0;

  /** A suite's names are repeated in all that it holds, so their total is what must be bounded. */
  function kept(text: string | undefined, outer: string | undefined): string | undefined {
    if (text !== outer) suiteCharacters += text?.length ?? 0;
    if (suiteCharacters <= witnessLimits.reportBytes) return shared(text, outer);
    throw new UnreadableReport("report_too_large", "the names of the report's suites are too long");
  }

  function openSuite({ name, file, filepath }: Attributes): void {
    const outer = suites.at(-1);
    const path = outer?.path && name ? `${outer.path} > ${name}` : name || outer?.path;
    suites.push({
      path: kept(path, outer?.path),
      file: kept(file ?? filepath ?? outer?.file, outer?.file),
    });
  }

  function openChild(test: TestCase, name: string, attributes: Attributes): boolean {
    if (retries.has(name)) test.retried = true;
    const status = statusOfChild.get(name);
    if (!status || worstFirst.indexOf(status) >= worstFirst.indexOf(test.status)) return false;

    test.status = status;
    failure = hasFailed(test) ? attributes : undefined;
    return failure !== undefined;
  }

  /** An attribute decides only where no child element has. */
  function closeCase(): void {
    const [test, status] = [cases.pop(), declared.pop()];
    if (test?.status === "passed" && status) test.status = status;
  }

  return {
    open(name, attributes, parent) {
      const test = cases.at(-1);
      if (name === "testsuite") {
        openSuite(attributes);
      } else if (name === "testcase") {
        const opened = openCase(attributes, suites.at(-1), tests.at(-1));
        cases.push(opened);
        declared.push(declaredStatus(attributes));
        requireRoom(tests.push(opened));
      } else if (test && parent === "testcase") {
        return openChild(test, name, attributes);
      } else if (!test && (name === "error" || name === "failure")) {
        failure = attributes;
        return true;
      }
      return false;
    },

    close(name, text) {
      if (name === "testsuite") suites.pop();
      if (name === "testcase") closeCase();
      if (!failure || (name !== "failure" && name !== "error")) return;

      const test = cases.at(-1);
      const suite = { name: suites.at(-1)?.path ?? "a suite", status: "errored" as const };
      const described = describeFailure(test ?? suite, [failure.message, text, failure.type]);
      if (test) Object.assign(test, described);
      else
        requireRoom(
          faults.push(
            `${suite.name.slice(0, 200)}: ${described.message || "failed outside any test"}`,
          ),
        );
      failure = undefined;
    },

    end: () => ({ kind: "junit", tests, faults }),
  };
}
