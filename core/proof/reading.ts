import { counted } from "../platform/wording.ts";
import {
  type CriterionLadder,
  type Reading,
  type Rung,
  type RungName,
  rungTitles,
} from "./ladder.ts";

type Climbed = Pick<CriterionLadder, "reading" | "rungs" | "flags">;

/** The detail of `notices`. Signed records hold these counts nowhere else, so its form is fixed. */
export function breakagesNoticed(noticed: number, tried: number): string {
  return `It noticed ${noticed} of ${counted(tried, "breakage")} of the changed lines.`;
}

/** Such as "missed 2 of 5 breakages". Null if none was tried. */
function breakagesMissed(rungs: Rung[]): string | null {
  const detail = rungs.find(({ name }) => name === "notices")?.detail ?? "";
  const [, noticed, tried] = /^It noticed (\d+) of (\d+) breakage/.exec(detail)?.map(Number) ?? [];
  if (noticed === undefined || tried === undefined) return null;
  return `missed ${tried - noticed} of ${counted(tried, "breakage")}`;
}

function readingFor({ reading, rungs, flags }: Climbed): [Reading, string] {
  const answer = (wanted: RungName): Rung["answer"] | undefined =>
    rungs.find(({ name }) => name === wanted)?.answer;

  if (answer("named") === "no") return ["no_check", "no check is named"];
  if (answer("passed") !== "yes") {
    return reading === "failed" ? ["failed", "failed"] : ["not_run", "not seen to run"];
  }
  // Whatever else it notices, such a check cannot tell the change from its absence.
  if (answer("failed_before") === "no") {
    return ["passed_on_base", "passed, but passes without the change too"];
  }

  // A test that fails by itself now and then proves nothing by having failed.
  const steady = !flags.some(({ code }) => code === "passed_after_retry");
  if (steady && answer("failed_before") === "yes") {
    return ["passed_proven", "passed, and seen to fail without the change"];
  }
  if (steady && answer("notices") === "yes") {
    return ["passed_proven", "passed, and seen to fail when a changed line is broken"];
  }
  return ["passed_unproven", "passed, but unproven"];
}

/**
 * Gives a criterion the reading and the sentence that follow from its rungs. Of the reading that it
 * came with, only `failed` is taken on trust, since the rungs do not tell a failure from a skip.
 */
export function readFromRungs<Criterion extends Climbed>(
  criterion: Criterion,
): Criterion & Pick<CriterionLadder, "summary"> {
  const [reading, words] = readingFor(criterion);
  const missed = reading.startsWith("passed") && breakagesMissed(criterion.rungs);
  return { ...criterion, reading, summary: missed ? `${words} (${missed})` : words };
}

/** The rungs above `named`, for a terminal. */
export function rungLines({ rungs }: Pick<CriterionLadder, "rungs">): string[] {
  return rungs
    .slice(1)
    .map(
      ({ name, answer, detail }) => `  ${rungTitles[name]}: ${answer.replace("_", " ")}. ${detail}`,
    );
}
