import { describeFailure } from "./failure.ts";
import { hasFailed, type TestCase, type TestReport, type TestStatus } from "./report.ts";
import { copied, requireRoom, type XmlFormat } from "./xml.ts";

/** Any other outcome, such as `NotExecuted` or `Inconclusive`, did not run to a result. */
const statusOfOutcome = new Map<string | undefined, TestStatus>([
  ["Passed", "passed"],
  ["Warning", "passed"],
  ["Failed", "failed"],
  ["Error", "errored"],
  ["Timeout", "errored"],
  ["Aborted", "errored"],
  ["PassedButRunAborted", "errored"],
]);

/** What `dotnet test --logger trx` writes. A result names its class through a definition's id. */
export function trxFormat(): XmlFormat<TestReport> {
  const results: { test: TestCase; id: string }[] = [];
  const open: TestCase[] = [];
  const classes = new Map<string, string>();
  let defined = "";
  let outcomeOfRun: string | undefined;

  return {
    open(name, { testName = "", testId = "", outcome, id = "", className }, parent) {
      if (name === "UnitTestResult") {
        const test = { name: copied(testName), status: statusOfOutcome.get(outcome) ?? "skipped" };
        open.push(test);
        requireRoom(results.push({ test, id: copied(testId) }));
      } else if (name === "UnitTest") {
        defined = copied(id);
      } else if (name === "TestMethod" && className) {
        // MSTest adds the assembly after a comma.
        requireRoom(classes.set(defined, copied(className.split(",", 1).join())).size);
      } else if (name === "ResultSummary") {
        outcomeOfRun = outcome;
      }
      return name === "Message" && parent === "ErrorInfo";
    },

    close(name, text) {
      const test = name === "UnitTestResult" ? open.pop() : open.at(-1);
      if (!test || !hasFailed(test) || test.cause) return;
      if (name === "UnitTestResult" || text) Object.assign(test, describeFailure(test, [text]));
    },

    end() {
      const tests = results.map(({ test, id }) => {
        test.group = classes.get(id);
        const { name, group = "" } = test;
        if (group && name.charAt(group.length) === "." && name.startsWith(group))
          test.name = name.slice(group.length + 1);
        return test;
      });
      // When the test host crashes, the tests that had finished have all passed.
      const stopped = hasFailed({ status: statusOfOutcome.get(outcomeOfRun) ?? "passed" });
      const faults = stopped && !tests.some(hasFailed) ? [`the run ended as ${outcomeOfRun}`] : [];
      return { kind: "trx", tests, faults };
    },
  };
}
