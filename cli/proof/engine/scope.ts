import { roleOf } from "../../../core/proof/files.ts";
import type { Changed } from "../change.ts";
import { languageOf } from "../packages.ts";
import { type Suite, splitInlineTests } from "./suite.ts";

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
  /skip|only|ignore|disabled|xfail|todo|mock|exit|go:build|cfg\(|__test__|pytestmark|autouse|TestMain|before(?:Each|All)|\/\*|^del /i;

function altersTests({ status, altersTests, hunks }: Changed, text: string): boolean {
  if (status === "added") return false;
  const added = hunks.flatMap(({ lines }) => lines.filter(({ kind }) => kind === "added"));
  // In Python a second definition of a name replaces the first.
  const redefines = (line: string): boolean => {
    const definition = /^\s*(?:def|class) \w+[(:]/.exec(line)?.[0];
    return definition !== undefined && text.split(`\n${definition}`).length > 2;
  };
  return (
    altersTests !== false || added.some((one) => maySilence.test(one.text) || redefines(one.text))
  );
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
        if (altersTests(file, text)) scope.altered.push(file);
      } else {
        scope.support.push(file);
        scope.wide ||= status !== "added" || path.includes("__mocks__/");
      }
    } else if (role === "code" && (isSource || suite.tool.blind)) {
      scope.code.push(file);
      scope.wide ||= status === "removed";
      if (!path.endsWith(".rs")) return;
      const texts = await Promise.all([suite.text("base", oldPath), suite.text("head", path)]);
      const [before, after] = texts.map((text) => splitInlineTests(path, text)[1]);
      if (before !== after && status !== "removed") scope.inline.push(file);
      // Any module can hold tests, or be the one that declares a module of them.
      const lines = file.hunks.flatMap((hunk) => hunk.lines);
      scope.wide ||= lines.some(({ text }) => /#\[(?:[\w:]*test|ignore|cfg)|\bmod /.test(text));
    } else {
      scope.wide = true;
      if (isSource) scope.support.push(file);
    }
  };
  await Promise.all(suite.files.map(sort));

  // The lists are keys of remembered runs, so their order must not depend on timing.
  for (const files of [scope.tests, scope.support, scope.inline, scope.altered, scope.code])
    files.sort((a, b) => a.path.localeCompare(b.path));
  scope.wide ||= suite.tool.blind === true || scope.inline.length > 0;
  return scope;
}
