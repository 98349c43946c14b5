import { titleOf } from "../../core/proof/matching.ts";
import type { TestName } from "../../core/proof/reports/report.ts";

export interface Invocation {
  command: string;
  env?: Record<string, string>;
}

interface Selection {
  /** The tests to run. With none, the tool should load everything and run nothing. */
  wanted: TestName[];
  all: TestName[];
  /** Where to write lcov, if coverage is wanted. */
  coverage: string | null;
}

/** Turns the project's test command into one that runs a few tests. Names travel only in variables. */
export type Narrower = (command: string, selection: Selection) => Invocation;

const noTest = "assay_selects_no_test";

function titlePattern({ wanted }: Selection, start = "^"): string {
  const titles = wanted.map((test) => titleOf(test).replaceAll(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return `${start}(${[...new Set(titles)].join("|") || noTest})$`;
}

function withOptions(name: string, options: string[]): Record<string, string> {
  const quoted = options.map((option) => `"${option.replaceAll(/["\\]/g, "\\$&")}"`);
  return { [name]: [process.env[name] ?? "", ...quoted].join(" ").trim() };
}

/** `-k` matches any part of a name, so longer names that hold a wanted one are ruled out. */
const pytest: Narrower = (command, { wanted, all, coverage }) => {
  const word = (test: TestName): string => test.name.replace(/\[.*/s, "");
  const place = (test: TestName): string => test.group?.split(".").at(-1) ?? "";
  const terms = wanted.map((test) => {
    const whole = `${test.group} ${word(test)}`;
    const caught = all.filter(
      (other) =>
        other.group === test.group && `${place(other)} ${word(other)}`.includes(word(test)),
    );
    const others = caught.map(word).filter((other) => !whole.includes(other));
    return `(${[place(test), word(test), ...new Set(others.map((other) => `not ${other}`))].filter(Boolean).join(" and ")})`;
  });
  const measured = coverage
    ? ["--cov=.", `--cov-report=lcov:${coverage}`, "--cov-fail-under=0"]
    : [];
  return {
    command,
    env: withOptions("PYTEST_ADDOPTS", [
      "-k",
      [...new Set(terms)].join(" or ") || noTest,
      ...measured,
    ]),
  };
};

const nodeRunner: Narrower = (command, selection) => {
  const measured = selection.coverage
    ? ' --experimental-test-coverage --test-reporter=lcov --test-reporter-destination="$ASSAY_COVERAGE"'
    : "";
  const narrowed = command.replace(
    / --test(?= |$)/,
    () => ` --test --test-name-pattern="$ASSAY_TEST_PATTERN"${measured}`,
  );
  return { command: narrowed };
};

/** Vitest and Jest match the pattern against the suites' titles and the test's, joined. */
function appending(coverageOptions: string): Narrower {
  return (command, selection) => ({
    command: `${command} -t "$ASSAY_TEST_PATTERN" ${selection.coverage ? coverageOptions : ""}`,
    env: { ASSAY_TEST_PATTERN: titlePattern(selection, "(^| )") },
  });
}

const folder = '"$(dirname "$ASSAY_COVERAGE")"';
const byCommand: [RegExp, Narrower][] = [
  [/\bnode\b.* --test(?: |$)/, nodeRunner],
  [
    /\bvitest\b[^|&;]*$/,
    appending(
      `--coverage.enabled --coverage.reporter=lcovonly --coverage.reportsDirectory=${folder}`,
    ),
  ],
  [
    /\bjest\b[^|&;]*$/,
    appending(`--coverage --coverageReporters=lcovonly --coverageDirectory=${folder}`),
  ],
];

/** `alone` is the user's own command for a few tests. Null when the tool is not known. */
export function narrowerFor(
  command: string,
  tests: TestName[],
  alone: string | undefined,
): Narrower | null {
  const known = tests.some(({ suite }) => suite === "pytest")
    ? pytest
    : byCommand.find(([tool]) => tool.test(command))?.[1];
  const narrow: Narrower | undefined = alone ? () => ({ command: alone }) : known;
  if (!narrow) return null;

  return (whole, selection) => {
    const { command: narrowed, env } = narrow(whole, selection);
    const names = selection.wanted.map(({ name }) => name).join("\n") || noTest;
    const told = {
      ASSAY_TEST_PATTERN: titlePattern(selection),
      ASSAY_TEST_NAMES: names,
      ASSAY_COVERAGE: selection.coverage ?? "",
    };
    return { command: narrowed, env: { ...told, ...env } };
  };
}
