import type { ExpectedEvidence } from "../../ledger/requirements/envelope.ts";
import { someOf } from "../../proof/reports/summary.ts";
import type { Look } from "../look.ts";
import type { Watch } from "../state.ts";

/** A forge shows no check at all in the moments before CI starts. */
const ciStartMs = 60_000;
const methodReviewMs = 120_000;

interface Settling {
  /** When red CI may be retried: all checks have ended, and the review has had time to add its problems. */
  redAt: number;
  /** When the door may open, if nothing more arrives. */
  opensAt: number;
  missing: string[];
}

function isIn(kind: ExpectedEvidence, { evidence, ladder }: Look): boolean {
  const ended = evidence.filter(({ result }) => result !== "pending");
  if (kind === "criterion_check") {
    // A report in which the name matches nothing is an answer too.
    return ladder.every(
      ({ check, rungs }) =>
        check === null ||
        rungs.some(({ name, answer }) => name === "passed" && answer !== "not_known"),
    );
  }
  return ended.some(
    (piece) => piece.kind === kind || (kind === "ci_run" && piece.kind === "build"),
  );
}

/** What the door still waits for, and for how long. */
export function settle(
  look: Look,
  expected: ExpectedEvidence[],
  { startedAt, deadlineAt }: Pick<Watch, "startedAt" | "deadlineAt">,
): Settling {
  const waits: [until: number, missing: string][] = [];
  const named = (state: string): string[] => [
    ...new Set(look.ci?.filter((check) => check.state === state).map(({ name }) => name)),
  ];
  const [pending, waiting, failed] = [named("pending"), named("waiting"), named("failed")];

  if (pending.length > 0) waits.push([deadlineAt, `CI has not ended: ${someOf(pending)}.`]);
  if (waiting.length > 0) {
    // A manual deployment job never ends, so it holds the door only when nothing else has run.
    const nothingRan = failed.length + named("passed").length === 0;
    waits.push([
      nothingRan ? deadlineAt : 0,
      `CI waits for a person to allow it: ${someOf(waiting)}.`,
    ]);
  }
  if (look.ci?.length === 0) waits.push([startedAt + ciStartMs, "No CI check ran at this head."]);
  if (look.methodPending) {
    waits.push([
      startedAt + methodReviewMs,
      "The review of the method against the frozen words has not ended.",
    ]);
  }
  for (const kind of new Set(expected)) {
    if (!isIn(kind, look))
      waits.push([
        deadlineAt,
        `The envelope expects ${kind.replace("ci_", "CI ").replaceAll("_", " ")} evidence, and it has not come.`,
      ]);
  }

  const opensAt = Math.max(look.interrupted ? deadlineAt : 0, ...waits.map(([until]) => until));
  // With no forge there are no checks, and the reports that were pushed are all of CI.
  const redReports = look.ci === null && look.failingTests.length > 0 && waits.length === 0;
  const red = redReports || (failed.length > 0 && pending.length === 0 && !look.interrupted);
  const reviewedAt = look.methodPending ? Math.min(startedAt + methodReviewMs, deadlineAt) : 0;
  const uncounted = look.uncounted?.map(({ name, state }) => `${name} (${state})`) ?? [];
  if (uncounted.length > 0)
    waits.push([0, `The project does not count these checks: ${someOf(uncounted)}.`]);
  return {
    redAt: red ? reviewedAt : Infinity,
    opensAt: Math.min(opensAt, deadlineAt),
    missing: [...waits.map(([, missing]) => missing), ...look.unread],
  };
}
