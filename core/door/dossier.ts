import { iso } from "../api/shapes.ts";
import type { Attempt } from "../attempts/attempt.ts";
import { derivedId, digestOf } from "../digests/digest.ts";
import { type Evidence, evidenceDigest, type Observed } from "../evidence/evidence.ts";
import { comparisonIn } from "../evidence/lost.ts";
import { strayTarget } from "../releases/branch.ts";
import type { Look } from "../witness/look.ts";
import { retold, weighClaims } from "./claims.ts";
import type { Dossier } from "./door.ts";
import { draftReason } from "./reason.ts";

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
        ? `The agent claims ${kind}, and the evidence disagrees. ${detail}`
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
