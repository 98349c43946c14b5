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

export const focusedTests = lineScript({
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

export const skippedTests = lineScript({
  reads: holdsTests(skipped),
  hint: /skip|ignore|(?:dis|en)abled|\b[xXP](?:it|test|describe|context|specify)/i,
  find: (place) =>
    matches(skipped, place) && !isExplained(place)
      ? "This test is skipped, and nothing says why."
      : null,
  suggestion: "Mend or delete the test, or say beside it why it is skipped and until when.",
  whenMet: "No test is skipped without a reason.",
});
