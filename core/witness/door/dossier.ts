import type { Attempt } from "../../ledger/attempts/attempt.ts";
import { iso } from "../../platform/api/shapes.ts";
import { derivedId, digestOf } from "../../platform/digest.ts";
import { witnessLimits } from "../../platform/limits.ts";
import { clip, counted } from "../../platform/wording.ts";
import type { CriterionLadder } from "../../proof/ladder.ts";
import {
  comparisonIn,
  type Evidence,
  evidenceDigest,
  type Observed,
} from "../evidence/evidence.ts";
import type { Look } from "../look.ts";
import { strayTarget } from "../release.ts";
import { retold, weighClaims } from "./claims.ts";
import type { Dossier } from "./door.ts";

const claimed: Record<string, string> = {
  tests_pass: "that the tests pass",
  implemented: "that it is implemented",
  files_changed: "to have changed certain files",
  criteria_met: "that the criteria are met",
  infeasible: "that the work is infeasible",
};

function ladderLine({ criterion, summary, rungs, flags }: CriterionLadder): string {
  const noes = rungs.filter(({ name, answer }) => name !== "named" && answer === "no");
  const details = [...noes, ...flags].map(({ detail }) => ` ${detail}`).join("");
  return `Criterion ${criterion}: ${summary}.${details}`;
}

/** What was observed, in sentences, for a judge to start from. It holds no decision. */
export function draftReason(dossier: Omit<Dossier, "digest" | "draftReason">): string {
  const { head, disagreements, missing, ladder, claims, evidence, review } = dossier;
  const problems = review?.observations.flatMap((observation) => observation.problems).length ?? 0;
  const ended = evidence.filter(({ kind, result }) => kind === "ci_run" && result === "failed");

  const lines = [
    ...disagreements,
    ...claims.flatMap(({ kind, text }) =>
      kind === "infeasible" ? `The agent reports the work as infeasible. ${text}`.trim() : [],
    ),
    ...ladder.map(ladderLine),
    ...ended.map(({ summary }) => summary),
    ...evidence.flatMap(({ kind, summary }) =>
      kind === "diff_stat" || kind === "manual_review" ? summary : [],
    ),
    ...(problems > 0 ? [`The practice review found ${counted(problems, "problem")}.`] : []),
    ...missing,
    evidence.length > 0
      ? `Observed at ${head?.slice(0, 12) ?? "no commit"}.`
      : "No evidence was observed.",
  ];
  return clip(lines.join("\n"), witnessLimits.reasonCharacters);
}

export function stampEvidence(piece: Observed, attemptId: string, now: number): Evidence {
  const digest = evidenceDigest(piece);
  return { ...piece, id: derivedId("evd", attemptId, digest), digest, observedAt: iso(now) };
}

/** The digest leaves out when things were seen, so that looking again changes nothing by itself. */
export function closeDossier(parts: Omit<Dossier, "digest" | "draftReason">): Dossier {
  const { attemptId, head, ladder, missing, disagreements } = parts;
  const evidence = parts.evidence.map(({ digest }) => digest).sort();
  const observations = parts.review?.observations.map(({ id }) => id).sort() ?? [];
  const digest = digestOf({
    attemptId,
    head,
    evidence,
    ladder,
    observations,
    missing,
    disagreements,
  });
  return { ...parts, digest, draftReason: draftReason(parts) };
}

/** A stored dossier, in the words that follow from its rungs. Its digest stays, as its evidence does. */
export function reopenDossier(stored: Dossier): Dossier {
  const dossier = retold(stored);
  return dossier === stored ? stored : { ...dossier, draftReason: draftReason(dossier) };
}

/** `earlier` is the evidence of the look before, at the same head. Its manual reviews stay. */
export function composeDossier(
  attempt: Attempt,
  look: Look,
  missing: string[],
  earlier: Evidence[],
  now: number,
): Dossier {
  const known = new Map(earlier.map((piece) => [piece.digest, piece]));
  const pieces = [...look.evidence, ...earlier.filter(({ kind }) => kind === "manual_review")];
  const stamped = pieces.map((piece) => stampEvidence(piece, attempt.id, now));
  const evidence = [
    ...new Map(stamped.map((piece) => [piece.digest, known.get(piece.digest) ?? piece])).values(),
  ];

  const { id: attemptId, head, pullRequest: number } = attempt;
  const { url = null, baseRef: target } = look.pullRequest ?? {};
  const pullRequest = number === null ? null : { number, url, target, workBranch: look.workBranch };
  const stray = strayTarget(pullRequest);

  const claims = weighClaims(attempt.claims, look);
  const comparison = comparisonIn(evidence);
  const disagreements = [
    ...(stray ? [stray] : []),
    ...claims.flatMap(({ kind, standing, detail }) =>
      standing === "contradicted"
        ? `The agent claims ${claimed[kind] ?? "something"}, and the evidence disagrees. ${detail}`
        : [],
    ),
    ...(comparison?.result === "failed" ? [comparison.summary] : []),
    ...evidence.flatMap(({ kind, summary }) =>
      kind === "scope_violation" || kind === "method_substitution" ? summary : [],
    ),
    ...(look.pullRequest?.state === "merged"
      ? ["The pull request was merged before a verdict."]
      : []),
  ];

  const { ladder, review } = look;
  return closeDossier({
    disagreements,
    missing,
    ladder,
    claims,
    evidence,
    review,
    attemptId,
    head,
    pullRequest,
  });
}
