import { lineScript, type Place } from "../reading/answers.ts";
import type { Stretch } from "../reading/lines.ts";
import { isFixture, isTest, type Language } from "../reading/paths.ts";

type Patterns = Partial<Record<Language, RegExp>>;

/** Rust keeps its tests beside the code that they test. */
function holdsTests(patterns: Patterns): (stretch: Stretch) => boolean {
  return ({ path, language }) =>
    language !== null &&
    language in patterns &&
    !isFixture(path) &&
    (isTest(path) || language === "rust");
}

function matches(patterns: Patterns, { stretch: { language }, line }: Place): boolean {
  return language !== null && patterns[language]?.test(line.code) === true;
}

const focused: Patterns = {
  javascript:
    /^\s*(?:(?:Deno\.)?(?:describe|it|test|suite|context|specify)(?:\.\w+)*\.only(?:\.\w+)*\s*[("]|f(?:it|describe)\(\s*")/,
  ruby: /^\s*(?:f(?:it|describe|context)[ (]+["A-Z]|(?:RSpec\.)?(?:it|describe|context)\b.*, (?:focus: true|:focus)\b)/,
  go: /^\s*(?:var _ = )?F(?:It|Describe|Context|When|Entry|DescribeTable)\(\s*"/,
};

export const focusedTests = lineScript({
  reads: holdsTests(focused),
  hint: /\.only|focus|\b[fF](?:it|describe|context|It|Describe|Context|When|Entry)/,
  find: (place) =>
    matches(focused, place) ? "This test is focused, so the tests around it do not run." : null,
  suggestion: "Remove the focus.",
  whenMet: "No test is focused.",
});

/** Only the forms that skip always, and give no reason. */
const skipped: Patterns = {
  javascript:
    /^\s*(?:(?:describe|it|test|suite|context|specify)(?:\.\w+)*\.skip(?:\(\s*"|\.each\b)|x(?:it|test|describe)\(\s*")/,
  python: /^\s*(?:@(?:pytest\.mark|unittest)\.skip(?:\(\s*(?:"")?\))?|pytest\.skip\(\))\s*$/,
  ruby: /^\s*x(?:it|describe|context|specify)[ (]+["A-Z]/,
  go: /^\t[tb]\.Skip(?:Now)?\(\)\s*$|^\s*[XP](?:It|Describe|Context)\(\s*"/,
  rust: /^\s*#\[ignore\]/,
  jvm: /^\s*(?:@Test\s+)?@(?:Disabled|Ignore)(?:\(\))?(?:\s+@Test)?\s*$/,
  c_like: /^\s*\[Ignore\]/,
};

function isExplained({ line, near }: Place): boolean {
  const above = /^\s*(?:@|#\[)/.test(near(-1)?.code ?? "") ? near(-2) : near(-1);
  return line.commented || [above, near(-1), near(1)].some((one) => one?.commented);
}

export const skippedTests = lineScript({
  reads: holdsTests(skipped),
  hint: /skip|ignore|Disabled|\b[xXP](?:it|test|describe|context|specify)/i,
  find: (place) =>
    matches(skipped, place) && !isExplained(place)
      ? "This test is skipped, and nothing says why."
      : null,
  suggestion: "Mend or delete the test, or say beside it why it is skipped and until when.",
  whenMet: "No test is skipped without a reason.",
});
