import type { DiffLine } from "../../../core/platform/diffs/diff.ts";
import { roleOf } from "../../../core/proof/files.ts";
import { onlyChecksMore } from "../../../core/proof/findings/test-code.ts";
import type { Changed } from "../change.ts";
import { languageOf } from "../packages.ts";
import { type Suite, splitInlineTests } from "./suite.ts";
import { commentOrBlank } from "./wiring.ts";

/** What a package's change can have done to its tests, which decides the runs that are worth making. */
export interface Scope {
  code: Changed[];
  /** Files that hold tests. */
  tests: Changed[];
  /** Fixtures, snapshots, helpers and hooks. */
  support: Changed[];
  /** Files of code whose own tests changed too. */
  inline: Changed[];
  /** Those of `tests` to which the change does more than add tests. */
  altered: Changed[];
  /** The change may bear on any test, and on which of them run. */
  wide: boolean;
}

const holdsTests =
  /\b(?:test|it|describe|suite|specify)[.(]|\bdef test|^class \w*Test|^func (?:Test|Example|Fuzz)|#\[[\w:]*test|@\w*Test\b/m;
/** Added lines can silence old tests with none of theirs touched. Too wide a guess costs one run. */
const maySilence =
  /skip|only|ignore|disabled|xfail|todo|mock|exit|go:build|cfg\(|__test__|pytestmark|autouse|TestMain|before(?:Each|All)|\/\*|^del /im;
const testTitle =
  /^\s*(?:(?:it|test|describe)\((?:"[^"]*"|'[^']*')|def test\w*|func Test(?!Main)\w*)/;

/** Added lines, less the words in them that do nothing: whole comments, titles and tests' names. */
function actingText({ lines }: Changed["hunks"][number]): string {
  const added = lines.filter(({ kind }) => kind === "added").map(({ text }) => text);
  // A block comment that these lines leave open takes in old code.
  const opened = added.findLastIndex((text) => text.includes("/*"));
  const closes = added.findLastIndex((text) => /(?<!\/)\*\//.test(text)) >= opened;
  const isComment = (text: string): boolean =>
    closes && commentOrBlank.test(text) && !/[:+]build|\*\/ *\S/.test(text);
  return added
    .filter((text) => !isComment(text))
    .map((text) => text.replace(testTitle, ""))
    .join("\n");
}

async function altersTests(file: Changed, text: string): Promise<boolean> {
  const { path, status, altersTests, hunks } = file;
  if (status === "added") return false;
  const added = hunks.flatMap(({ lines }) => lines.filter(({ kind }) => kind === "added"));
  // In Python a second definition of a name replaces the first.
  const redefines = (line: string): boolean => {
    const definition = /^\s*(?:def|class) \w+[(:]/.exec(line)?.[0];
    return definition !== undefined && text.split(`\n${definition}`).length > 2;
  };
  if (added.some((one) => redefines(one.text))) return true;
  // A long string that is left open takes in old code.
  const opens = (text: string): boolean =>
    ['"""', "'''", "`"].some((quote) => text.split(quote).length % 2 === 0);
  if (hunks.map(actingText).some((text) => maySilence.test(text) || opens(text))) return true;
  if (altersTests === false) return false;

  const onlyAdds = status === "modified" && file.unread === null && file.deletions === 0;
  return !(onlyAdds && (await onlyChecksMore(path, text, file.lines)));
}

/** Any module can hold tests, or be the one that declares a module of them. */
async function sortRust(suite: Suite, scope: Scope, file: Changed): Promise<void> {
  const { path, oldPath, status, hunks } = file;
  const halves = async (side: "base" | "head", name: string) =>
    splitInlineTests(path, await suite.text(side, name));
  const [[code, before], [, after]] = await Promise.all([
    halves("base", oldPath),
    halves("head", path),
  ]);
  if (before !== after) scope.inline.push(file);
  if (status === "added") return;

  const firstOfTests = before ? code.split("\n").length : Infinity;
  const alters = ({ oldLine, text }: DiffLine): boolean =>
    oldLine === null
      ? /#\[(?:ignore|cfg|should_panic)|\breturn;/.test(text)
      : oldLine >= firstOfTests || /#\[[\w:]*test|\bmod /.test(text);
  scope.wide ||= status === "renamed" || hunks.some(({ lines }) => lines.some(alters));
}

export async function scopeOf(suite: Suite): Promise<Scope> {
  const scope: Scope = { code: [], tests: [], support: [], inline: [], altered: [], wide: false };
  const sort = async (file: Changed): Promise<void> => {
    const { path, oldPath, status } = file;
    const role = roleOf(path);
    const isSource = languageOf(path) !== undefined;
    // A test file that is given another kind of name has stopped being one.
    if (roleOf(oldPath) === "test" && role !== "test") scope.wide = true;

    if (role === "test") {
      const text = await suite.text(status === "removed" ? "base" : "head", path);
      if (isSource && holdsTests.test(text)) {
        scope.tests.push(file);
        if (await altersTests(file, text)) scope.altered.push(file);
      } else {
        scope.support.push(file);
        scope.wide ||= status !== "added" || path.includes("__mocks__/");
      }
    } else if (role === "code" && (isSource || suite.tool.blind)) {
      scope.code.push(file);
      scope.wide ||= status === "removed";
      if (path.endsWith(".rs") && status !== "removed") await sortRust(suite, scope, file);
    } else {
      scope.wide = true;
      if (isSource) scope.support.push(file);
    }
  };
  await Promise.all(suite.files.map(sort));

  // The lists are keys of remembered runs, so their order must not depend on timing.
  for (const files of [scope.tests, scope.support, scope.inline, scope.altered, scope.code])
    files.sort((a, b) => a.path.localeCompare(b.path));
  scope.wide ||= suite.tool.blind === true;
  return scope;
}
