import { basename } from "node:path/posix";
import { addedLines, type Diff } from "../diffs/diff.ts";
import type { ChangedFile } from "../reports/probe.ts";
import type { TestName } from "../reports/report.ts";
import { matchCheck } from "./matching.ts";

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
export type FileRole = "test" | "harness" | "prose" | "code";

export function roleOf(path: string): FileRole {
  if (harnessName.test(path)) return "harness";
  if (testName.test(path) || testFolder.test(path)) return "test";
  return prose.test(path) ? "prose" : "code";
}

export function changedFilesOf({ files }: Diff): ChangedFile[] {
  return files.map((file) => {
    const { path, oldPath, status, additions, deletions } = file;
    const lines = addedLines(file).flatMap(({ newLine }) => newLine ?? []);
    return { path, oldPath, status, additions, deletions, lines };
  });
}

/**
 * Finds the changed code behind a path in a report. Tools write paths from the machine's root or
 * from a source folder, so the longest shared ending decides, and a tie finds nothing.
 */
export function changedCodeFinder(
  changed: ChangedFile[],
): (reported: string) => ChangedFile | undefined {
  const code = changed.filter(({ path }) => roleOf(path) === "code");
  const byName = new Map<string, ChangedFile[]>();
  for (const file of code) {
    byName.set(basename(file.path), [...(byName.get(basename(file.path)) ?? []), file]);
  }

  return (reported) => {
    const path = reported.replaceAll("\\", "/").replace(/^(?:\.\.?\/)+/, "");
    const namesakes = byName.get(basename(path)) ?? [];
    const exact = namesakes.find((file) => file.path === path);
    if (exact) return exact;

    if (/^(?:\/|[A-Za-z]:|file:)/.test(path)) {
      const endings = namesakes.filter((file) => path.endsWith(`/${file.path}`));
      return endings.toSorted((a, b) => b.path.length - a.path.length)[0];
    }
    const [only, another] = namesakes.filter((file) => file.path.endsWith(`/${path}`));
    return another ? undefined : only;
  };
}

/** The changed files that hold any of these tests. */
export function filesHolding(tests: TestName[], changed: ChangedFile[]): string[] {
  const places = tests.map(({ file, group, suite }) => ({ name: "", file, group, suite }));
  return changed
    .filter(({ path }) => roleOf(path) === "test")
    .map(({ path }) => path)
    .filter((path) => placesIn(path, places).length > 0);
}

/** The places of the tests that a file holds. Java and others name a class, and not its folders. */
export function placesIn(path: string, tests: TestName[]): number[] {
  const found = matchCheck(path, tests);
  return found.length > 0 ? found : matchCheck(basename(path), tests);
}

/** A rename touches both of its paths. */
export function touchedPaths(changed: ChangedFile[]): string[] {
  return [...new Set(changed.flatMap(({ path, oldPath }) => [path, oldPath]))];
}
