import { codePaths, forScans, type Group, testPaths, type Written } from "../entry.ts";

const noFocusedTests: Written = {
  title: "Leave no test focused",
  startsOn: true,
  severity: "major",
  script: { bundled: "focused-tests" },
  criteria: "No written line of a test makes the runner pass over the tests around it.",
  guidance:
    "One focused test turns the rest off, and the run still shows green. Narrow a run from the command line instead, where it cannot be committed.",
};

export const tests: Group = {
  "no-focused-tests": noFocusedTests,
  "files-hold-no-focused-tests": forScans(noFocusedTests, "Files hold no focused tests"),
  "explain-skipped-tests": {
    title: "Say why a test is skipped",
    startsOn: true,
    script: { bundled: "skipped-tests" },
    criteria:
      "A test that the work always skips has a reason, in the skip itself or in a comment that is written beside it. A skip under a condition is not judged.",
    guidance:
      "A skip with no reason is never undone, because nobody knows what would make it safe. A good one names the cause and the issue that tracks it.",
  },
  "test-new-behaviour": {
    title: "Test what the change does",
    startsOn: true,
    appliesWhen: { paths: codePaths, minChangedLines: 15 },
    reads: { diff: "complete" },
    criteria:
      "Not met when the diff adds a rule, a branch or a fix whose result callers depend on, and changes no test that would exercise it. Quote the untested logic, name the skipped duty, and report the most important case only. Speak of this change, never of what the repository lacks. Does not apply to refactors, wiring, logging, types, settings, scripts, or changes to tests alone.",
    guidance:
      "Behaviour with no test lasts until the next person tidies it away. A good change holds a test that fails without it.",
  },
  "tests-can-fail": {
    title: "Write tests that can fail",
    startsOn: true,
    appliesWhen: { paths: testPaths },
    severity: "major",
    criteria:
      "Not met when a written test would pass whatever the code did: it asserts nothing, compares a value with itself, asserts only on its own mock, catches its own failure, or never awaits its assertion. Also not met when an assertion is weakened to accept anything. A helper whose name says that it checks counts as an assertion, and so does a test that exists to show that nothing throws.",
    guidance:
      "A test that cannot fail is worse than none, since it is counted. A good one has been seen to fail once, for the reason in its name.",
  },
  "deterministic-tests": {
    title: "Keep luck out of tests",
    startsOn: false,
    appliesWhen: {
      paths: testPaths,
      mentions: [
        "sleep",
        "timeout",
        "random",
        "now(",
        "new Date()",
        "today",
        "http://",
        "https://",
      ],
    },
    criteria:
      "Not met when a written test's result depends on a fixed wait being long enough, on today's date, on unseeded randomness, or on a server that it did not start. Polling with a deadline, a faked clock, and addresses that are never called are fine.",
    guidance:
      "A test that sometimes fails teaches everyone to press retry, and then real failures are retried too. A good test waits for the thing itself, and is handed its clock.",
  },
};
