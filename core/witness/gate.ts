import type { CheckConclusion } from "../forges/checks.ts";
import type { Requirement } from "../ledger/requirements/requirement.ts";
import { referenceOf } from "../ledger/requirements/words.ts";
import { reportsInfeasible } from "./door/claims.ts";
import type { WitnessState } from "./state.ts";

/** The check that branch protection can require. */
export const gateCheck = "assay/evidence";

/** The data of `gate_asked`: what one pull request at this commit is an attempt at, or names. */
export interface GateAsking {
  pullRequest: number;
  /** Rises with each asking, since letters arrive in any order. */
  sequence: number;
  requirementIds: string[];
  /** A `REQ-12` that it names and that the project does not have. */
  unknown: string | null;
}

/** The data of `gate_prompted`: a requirement whose attempt is at this commit has moved. */
export interface GatePrompt {
  requirementId: string;
}

interface Gate {
  conclusion: CheckConclusion;
  title: string;
  requirementId: string | null;
}

interface Witnessed {
  requirement: Requirement;
  witness: Pick<WitnessState, "release">;
}

/** The `REQ-12` whose runner works on a branch of this name. */
export function requirementOfBranch(branch: string | null | undefined): string | null {
  const digits = /^assay\/req-(\d{1,15})-/.exec(branch ?? "")?.[1];
  return digits ? referenceOf(Number(digits)) : null;
}

/** A release follows a rebase that leaves the accepted patch as it was. */
function isAttemptAt(commit: string, { requirement, witness: { release } }: Witnessed): boolean {
  const rebased = requirement.state === "verified" && release?.head === commit;
  return requirement.state !== "withdrawn" && (rebased || requirement.attempt?.head === commit);
}

function conclusionAt(commit: string, witnessed: Witnessed): [CheckConclusion, string] {
  const { state, attempt } = witnessed.requirement;
  if (state === "withdrawn") return ["failure", "was withdrawn"];
  if (!attempt || !isAttemptAt(commit, witnessed)) {
    return ["pending", "has no verdict on this commit"];
  }

  if (state === "validating") return ["pending", "is waiting for a judge"];
  if (state === "implemented") return ["pending", "is waiting for its evidence"];
  if (state === "failed") return ["failure", "was refused by a judge"];
  if (state !== "verified" && state !== "not_done")
    return ["pending", "has no verdict on this commit"];
  if (reportsInfeasible(attempt)) return ["failure", "is not done, agreed"];
  return ["success", `was accepted by a judge, in constat ${witnessed.witness.release?.constat}`];
}

const strictestFirst: CheckConclusion[] = ["failure", "pending", "success"];

/**
 * A forge keeps a check for a commit, and not for a pull request. So the commit has one gate, and a
 * second pull request can neither open it by naming nothing nor, once it is judged, shut it.
 */
export function gateAt(commit: string, askings: GateAsking[], concerned: Witnessed[]): Gate {
  const asked = new Set(askings.flatMap(({ requirementIds }) => requirementIds));
  const attempted = concerned.filter((one) => isAttemptAt(commit, one));
  const standing = concerned.filter(
    ({ requirement }) => requirement.state !== "withdrawn" || asked.has(requirement.id),
  );
  const [strictest] = (attempted.length > 0 ? attempted : standing)
    .map((one): Gate => {
      const [conclusion, words] = conclusionAt(commit, one);
      const { id, number } = one.requirement;
      return { conclusion, title: `${referenceOf(number)} ${words}`, requirementId: id };
    })
    .toSorted(
      (a, b) => strictestFirst.indexOf(a.conclusion) - strictestFirst.indexOf(b.conclusion),
    );
  if (strictest) return strictest;

  const unknown = askings.find((asking) => asking.unknown)?.unknown;
  return {
    conclusion: unknown ? "pending" : "neutral",
    title: unknown
      ? `${unknown} is not a requirement of this project`
      : "Names no requirement, so it needs no verdict",
    requirementId: null,
  };
}
