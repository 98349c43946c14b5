import type { CheckState } from "../forges/checks.ts";
import type { WitnessSettings } from "./settings.ts";

export type CheckChoice = Pick<WitnessSettings, "requiredChecks" | "ignoredChecks">;

interface Named {
  name: string;
  state: CheckState;
}

export interface Counted<Run> {
  /** What the door waits for, and what can make CI red. */
  ci: Named[];
  /** Checks that do not count and did not pass, which a judge should still hear of. */
  uncounted: Named[];
  /** Runs that nobody waits for any more, so that their artifacts are read as they stand. */
  readable: Run[];
}

/** Names hold slashes and brackets, so only a last `*` is special. */
function matches(pattern: string, name: string): boolean {
  return pattern.endsWith("*") ? name.startsWith(pattern.slice(0, -1)) : name === pattern;
}

export function countChecks<Run extends Named>(
  runs: Run[],
  checks: Named[],
  { requiredChecks, ignoredChecks }: CheckChoice,
): Counted<Run> {
  const counts = ({ name }: Named): boolean =>
    !ignoredChecks.some((pattern) => matches(pattern, name)) &&
    (requiredChecks.length === 0 || requiredChecks.some((pattern) => matches(pattern, name)));
  const uncounted = checks.filter(
    (check) => !counts(check) && check.state !== "passed" && check.state !== "skipped",
  );

  // A run takes its state from its jobs. Where one that does not count may be why, the rest speak,
  // unless the run is itself required.
  const countedRuns = runs.filter(
    (run) =>
      counts(run) &&
      (requiredChecks.length > 0 || !uncounted.some(({ state }) => state === run.state)),
  );
  const absent = requiredChecks
    .filter((pattern) => ![...runs, ...checks].some(({ name }) => matches(pattern, name)))
    .map((name): Named => ({ name, state: "pending" }));

  const named = ({ name, state }: Named): Named => ({ name, state });
  return {
    ci: [...countedRuns, ...checks.filter(counts), ...absent].map(named),
    uncounted: uncounted.map(named),
    readable: runs.filter((run) =>
      run.state === "pending" ? !countedRuns.includes(run) : run.state !== "skipped",
    ),
  };
}
