import { codePaths, forScans, type Group, testPaths, type Written } from "../entry.ts";
import { lineScript, type Place } from "../reading/answers.ts";
import type { Stretch } from "../reading/lines.ts";
import { isCode, isFixture, isTest, type Language } from "../reading/paths.ts";

type Patterns = Partial<Record<Language, RegExp>>;

/** Rust keeps its tests beside the code that they test. */
function holdsTests(patterns: Patterns): (stretch: Stretch) => boolean {
  return ({ path, language }) =>
    (language === null ? isCode(path) : language in patterns) &&
    !isFixture(path) &&
    (isTest(path) || language === "rust");
}

function matches(patterns: Patterns, { stretch: { language }, line }: Place): boolean {
  return language !== null && patterns[language]?.test(line.code) === true;
}

const focused: Patterns = {
  javascript:
    /^\s*(?:(?:Deno\.)?(?:describe|it|test|suite|context|specify)(?:\.\w+){0,8}\.only(?:\.\w+){0,8}\s*[("]|f(?:it|describe)\(\s*"|(?:describe|it|test)\("_*",\s*\{\s*only:\s*true\b)/,
  ruby: /^\s*(?:f(?:it|describe|context)[ (]+["A-Z]|(?:RSpec\.)?(?:it|describe|context)\b.*, (?:focus: true|:focus)\b)/,
  go: /^\s*(?:var _ = )?F(?:It|Describe|Context|When|Entry|DescribeTable)\(\s*"/,
};

const focusedTests = lineScript({
  reads: holdsTests(focused),
  hint: /\bonly|focus|\b[fF](?:it|describe|context|It|Describe|Context|When|Entry)/,
  find: (place) =>
    matches(focused, place) ? "This test is focused, so the tests around it do not run." : null,
  suggestion: "Remove the focus.",
  whenMet: "No test is focused.",
});

/** Only the forms that skip always, and give no reason. */
const skipped: Patterns = {
  javascript:
    /^\s*(?:(?:describe|it|test|suite|context|specify)(?:\.\w+)*\.skip(?:\(\s*(?:"|$)|\.each\b)|x(?:it|test|describe)\(\s*"|(?:describe|it|test)\("_*",\s*\{\s*skip:\s*true\b)/,
  python:
    /^\s*(?:(?:@(?:pytest\.mark\.|mark\.|unittest\.)?|pytestmark\s*=\s*pytest\.mark\.)skip(?:\(\s*(?:(?:reason\s*=\s*)?"")?\))?|pytest\.skip\(\))\s*$/,
  ruby: /^\s*(?:x(?:it|describe|context|specify)[ (]+["A-Z]|skip\s*$|(?:RSpec\.)?(?:it|describe|context)\b.*, (?:skip: true|:skip)\b)/,
  go: /^(?:\t| {2,4})[tb]\.Skip(?:Now)?\((?:"")?\)\s*$|^\s*[XP](?:It|Describe|Context)\(\s*"/,
  rust: /^\s*(?:#\[test\]\s*)?#\[ignore\]/,
  jvm: /^\s*(?:(?:@Test\s+)?@(?:org\.junit\.[\w.]*)?(?:Disabled|Ignore)(?:\(\))?(?:\s+[@\w]|\s*$)|@Test\(\s*enabled\s*=\s*false\s*\))/,
  c_like:
    /^\s*(?:\[(?:\w+,\s*)?Ignore(?:\(\))?\]|TEST(?:_[FP])?\((?:\w+,\s*)?DISABLED_)|^ {0,8}\$this->markTestSkipped\(\)/,
};

const documentation = /^\s*(?:\/\*\*|\*|\/\/\/)/;

/** A comment that was there before the skip, or that documents the test, is about something else. */
function isExplained({ line, near }: Place): boolean {
  const above = /^\s*(?:@|#\[)/.test(near(-1)?.code ?? "") ? near(-2) : near(-1);
  const beside = [above, near(-1), near(1)];
  return (
    line.commented ||
    beside.some((one) => one?.commented && one.added && !documentation.test(one.text))
  );
}

const skippedTests = lineScript({
  reads: holdsTests(skipped),
  hint: /skip|ignore|(?:dis|en)abled|\b[xXP](?:it|test|describe|context|specify)/i,
  find: (place) =>
    matches(skipped, place) && !isExplained(place)
      ? "This test is skipped, and nothing says why."
      : null,
  suggestion: "Mend or delete the test, or say beside it why it is skipped and until when.",
  whenMet: "No test is skipped without a reason.",
});

const noFocusedTests: Written = {
  title: "Leave no test focused",
  startsOn: true,
  severity: "major",
  script: { bundled: "focused-tests", run: focusedTests },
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
    script: { bundled: "skipped-tests", run: skippedTests },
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
