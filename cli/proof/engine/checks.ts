import type { CheckResult } from "../../../core/proof/findings/finding.ts";
import { matchChecks } from "../../../core/proof/matching.ts";
import { nearestTests } from "../../../core/proof/nearest.ts";
import { hasFailed, ranAndFailed } from "../../../core/proof/reports/report.ts";
import { wholeSuite } from "../command.ts";
import type { Run, TestResult } from "../tools/tool.ts";
import { type Grounds, runOnBaseCode, stoppedOnBase } from "./idle.ts";
import type { Scope } from "./scope.ts";
import type { Suite } from "./suite.ts";

type Standing = Omit<CheckResult, "check">;

/** The most telling way in which a break fails them. Only an assertion counts at a door. */
async function noticesBy(
  { head, trials }: Grounds,
  tests: TestResult[],
): Promise<"assertion" | "crash" | null> {
  let crashed = false;
  const ids = new Set(tests.map(({ id }) => id));
  for (const fault of head.targets.flatMap(({ breaks }) => breaks)) {
    if (head.session.dropped.has(fault.id)) continue;
    if (!trials.reaching(fault).some(({ id }) => ids.has(id))) continue;

    const outcome = await trials.attempt(fault, tests);
    if (outcome.verdict === "untried") break;
    if (outcome.verdict === "noticed" && outcome.asserted) return "assertion";
    crashed ||= outcome.verdict === "noticed";
  }
  return crashed ? "crash" : null;
}

async function standingOf(grounds: Grounds, tests: TestResult[], onBase: Run): Promise<Standing> {
  const before = new Map(onBase.tests.map((test) => [test.id, test]));
  const failedBefore = tests.flatMap(({ id }) => before.get(id) ?? []).some(ranAndFailed);
  if (failedBefore)
    return { reading: "passed_proven", detail: "It passes, and fails without the change." };

  const unable = tests.filter(({ id }) => before.get(id)?.status !== "passed");
  if (unable.length === 0)
    return { reading: "passed_on_base", detail: "It passes without the change too." };

  const noticed = await noticesBy(grounds, unable);
  if (noticed === "assertion")
    return {
      reading: "passed_proven",
      detail: "It passes, and fails when a changed line is broken.",
    };

  const stopped = stoppedOnBase(unable.flatMap(({ id }) => before.get(id) ?? []));
  const breaks = noticed
    ? "It notices a break only by crashing, and proof takes an assertion that fails."
    : "It was not seen to notice a break.";
  return { reading: "passed_unproven", detail: `It ${stopped}. ${breaks}` };
}

function notRun(suite: Suite, check: string, all: TestResult[]): Standing {
  const near = nearestTests(check, all).map((name) => suite.quote(name));
  const offer = near.length > 0 ? ` Nearest: ${near.join(", ")}.` : "";
  return { reading: "not_run", detail: `No test of that name ran on the change.${offer}` };
}

/** How each named check would read at a door, by this package's tests. */
export async function tryChecks(
  suite: Suite,
  scope: Scope,
  grounds: Grounds,
  checks: string[],
): Promise<CheckResult[]> {
  const all = grounds.head.run.tests.filter(({ status }) => status !== "skipped");
  if (checks.length === 0) return [];
  if (all.some(({ id }) => id === wholeSuite)) {
    suite.leave("", "The command names no tests, so no check was tried.");
    return [];
  }

  const named = matchChecks(checks, all).map((places) => places.flatMap((at) => all[at] ?? []));
  const passing = named.filter((tests) => !tests.some(hasFailed)).flat();
  const onBase = passing.length > 0 && (await runOnBaseCode(suite, scope, grounds.head, passing));

  const results: CheckResult[] = [];
  for (const [index, check] of checks.entries()) {
    const tests = named[index] ?? [];
    if (tests.some(hasFailed)) results.push({ check, reading: "failed", detail: "It fails." });
    else if (tests.length === 0 || !onBase) results.push({ check, ...notRun(suite, check, all) });
    else results.push({ check, ...(await standingOf(grounds, tests, onBase)) });
  }
  return results;
}

const telling = ["failed", "passed_proven", "passed_unproven", "passed_on_base", "not_run"];

/** One result for each check, of those that the packages gave. */
export function mostTelling(results: CheckResult[]): CheckResult[] {
  return [...Map.groupBy(results, ({ check }) => check).values()].flatMap(
    (own) =>
      own.toSorted((a, b) => telling.indexOf(a.reading) - telling.indexOf(b.reading))[0] ?? [],
  );
}
