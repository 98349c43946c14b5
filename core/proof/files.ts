import { basename } from "node:path/posix";
import { addedLines, type Diff, type DiffFile, linesOf } from "../platform/diffs/diff.ts";
import { atOnce, type Steps } from "../platform/steps.ts";
import { eachContainer } from "./grams.ts";
import { matchingChecks } from "./matching.ts";
import type { ChangedFile } from "./reports/probe.ts";
import type { TestName } from "./reports/report.ts";

const testFolder =
  /(?:^|\/)(?:tests?|specs?|__tests__|__mocks__|__snapshots__|e2e|cypress|testdata|fixtures|[^/]+\.Tests?)\//;
const testName =
  /(?:^|\/)(?:test[_-][^/]+|tests?\.\w+|[^/]+[._-](?:test|spec|cy)s?\.\w+|[^/]*[a-z\d](?:Tests?|Spec|IT)\.\w+|[^/]+\.feature)$/;

const harnessName = new RegExp(
  `(?:^|/)(?:${[
    String.raw`conftest\.py|pytest\.ini|tox\.ini|noxfile\.py|setup\.(?:cfg|py)|pyproject\.toml`,
    String.raw`\.coveragerc|sitecustomize\.py|package\.json|\.npmrc|\.mocharc\.\w+|\.[cn](?:8|yc)rc[.\w]*`,
    String.raw`(?:jest|vitest|vite|playwright|cypress|karma|babel|stryker)\.(?:config|conf|setup|workspace)\.\w+`,
    String.raw`setupTests\.\w+|(?:spec|test|rails)_helper\.\w+|\.rspec|Rakefile|phpunit\.xml(?:\.dist)?`,
    String.raw`Makefile|[jJ]ustfile|CMakeLists\.txt|pom\.xml|build\.gradle(?:\.kts)?|Cargo\.toml|go\.mod`,
    String.raw`[^/]+\.runsettings|\.gitlab-ci\.yml|Jenkinsfile`,
  ].join(
    "|",
  )})$|^\\.(?:github|gitea|forgejo)/(?:workflows|actions)/|^\\.(?:gitlab/ci|circleci|buildkite|ci)/`,
);

const prose = /\.(?:md|mdx|rst|txt|adoc)$|(?:^|\/)(?:LICENSE|NOTICE|\.gitignore)$/i;

/** `harness` is whatever decides how tests are run and reported. */
type FileRole = "test" | "harness" | "prose" | "code";

export function roleOf(path: string): FileRole {
  if (harnessName.test(path)) return "harness";
  if (testName.test(path) || testFolder.test(path)) return "test";
  return prose.test(path) ? "prose" : "code";
}

const importOrBlank = /^\s*(?:$|(?:import|from|use|using|require)\b|const\b.*\brequire\()/;
const goImport = /^\t"[\w./-]+"$/;
const opensTest =
  /^\s*(?:(?:test|it|describe|context|specify|scenario)\b[\w.]*\s*[("'`]|(?:async )?def test|@\w*Test\b|#\[[\w:]*test|\[(?:Fact|Theory|Test))|^(?:func Test|class Test)/i;

/** Whether a diff does more to a test file than add whole tests, their helpers and imports. */
function altersTests(file: DiffFile): boolean {
  if (file.status === "added" || file.status === "copied") return false;
  if (file.status !== "modified" || file.unread !== null) return true;

  const insertions: string[][] = [];
  let next = 0;
  for (const { kind, text, newLine } of linesOf(file)) {
    if (kind === "removed" && !importOrBlank.test(text)) return true;
    if (kind !== "added" || newLine === null) continue;
    if (newLine !== next) insertions.push([]);
    if (!importOrBlank.test(text) && !(file.path.endsWith(".go") && goImport.test(text)))
      insertions.at(-1)?.push(text);
    next = newLine + 1;
  }
  // Indented lines that open no test were put inside something that was already there.
  return insertions.some(
    (lines) => /^\s/.test(lines[0] ?? "") && !lines.some((line) => opensTest.test(line)),
  );
}

/** The test files that were there before, and are not as they were. A new mock acts on old tests too. */
export function alteredTestFiles(changed: ChangedFile[]): string[] {
  const altered = changed.filter(
    ({ path, status, altersTests }) =>
      (altersTests ?? status !== "added") || path.includes("__mocks__/"),
  );
  return touchedPaths(altered).filter((path) => roleOf(path) === "test");
}

export function changedFilesOf({ files }: Diff): ChangedFile[] {
  return files.map((file) => {
    const { path, oldPath, status, additions, deletions } = file;
    const lines = addedLines(file).flatMap(({ newLine }) => newLine ?? []);
    const changed = { path, oldPath, status, additions, deletions, lines };
    return roleOf(path) === "test" ? { ...changed, altersTests: altersTests(file) } : changed;
  });
}

/** Those of the files that hold any of these tests. */
export function filesHolding(tests: TestName[], paths: string[]): string[] {
  if (paths.length === 0) return [];
  // A file's name is a word of whatever holds its tests, which rules out nearly every path at once.
  const words = new Set<string>();
  eachContainer(tests, (container) => {
    for (const word of container.split(/\W+/)) words.add(word);
  });
  const likely = paths.filter((path) => words.has(/\w+/.exec(basename(path))?.[0] ?? ""));

  const held = placesIn(likely, tests);
  return likely.filter((_, index) => held[index]?.length);
}

/** The places of the tests that each file holds. Java and others name a class, and not its folders. */
export function* placingIn(paths: string[], tests: TestName[]): Steps<number[][]> {
  const found = yield* matchingChecks([...paths, ...paths.map((path) => basename(path))], tests);
  return paths.map(
    (_, index) => (found[index]?.length ? found[index] : found[paths.length + index]) ?? [],
  );
}

export function placesIn(paths: string[], tests: TestName[]): number[][] {
  return atOnce(placingIn(paths, tests));
}

/** A rename touches both of its paths. */
export function touchedPaths(changed: ChangedFile[]): string[] {
  return [...new Set(changed.flatMap(({ path, oldPath }) => [path, oldPath]))];
}
