import type { Requirement } from "../../ledger/requirements/requirement.ts";
import { frozenDigest, referenceOf } from "../../ledger/requirements/words.ts";
import type { MemberCaller } from "../../platform/access.ts";
import { iso } from "../../platform/api/shapes.ts";
import { retold } from "../door/claims.ts";
import type { Dossier } from "../door/door.ts";
import {
  type ChainHeadStatement,
  type ConstatPredicate,
  type ConstatStatement,
  chainHeadType,
  constatType,
  statementType,
} from "./constat.ts";

type ProjectName = ConstatPredicate["project"];

export interface Link {
  number: number;
  digest: string;
}

interface Acceptance {
  project: ProjectName;
  requirement: Requirement;
  dossier: Dossier;
  judge: MemberCaller;
  nameDigest: string;
  verdict: Omit<ConstatPredicate["verdict"], "decision">;
  /** The project's newest constat. */
  previous: Link | undefined;
  now: number;
}

/** The digests of the notes of a dossier's manual reviews. */
export function noteDigests({ evidence }: Pick<Dossier, "evidence">): string[] {
  return evidence.flatMap(({ kind, data }) => (kind === "manual_review" ? String(data.note) : []));
}

export function constatStatementOf(acceptance: Acceptance): ConstatStatement {
  const { project, requirement, dossier, judge, nameDigest, verdict, previous } = acceptance;
  const { title, objective, body, criteria, scopeKeys, kind, dependencies } = requirement.words;
  const { id, slug, repository } = project;
  const reference = referenceOf(requirement.number);
  const hash = frozenDigest(requirement);
  const proof = verdict.confirmation ? [verdict.confirmation.proofDigest] : [];

  const { claims, ladder } = retold(dossier);

  const commit = dossier.head
    ? [{ name: repository ?? slug, digest: { gitCommit: dossier.head } }]
    : [];
  const predicate: ConstatPredicate = {
    project: { id, slug, repository },
    number: (previous?.number ?? 0) + 1,
    previous: previous?.digest ?? null,
    sealedAt: iso(acceptance.now),
    requirement: {
      id: requirement.id,
      reference,
      hash,
      title,
      objective,
      body,
      criteria,
      scopeKeys,
      kind,
      dependencies,
      envelope: requirement.envelope,
    },
    attempt: {
      id: dossier.attemptId,
      lane: requirement.attempt?.lane ?? null,
      commit: dossier.head,
      pullRequest: dossier.pullRequest?.number ?? null,
      target: dossier.pullRequest?.target ?? null,
    },
    doorDigest: dossier.digest,
    disagreements: dossier.disagreements,
    missing: dossier.missing,
    claims,
    evidence: dossier.evidence.map(({ kind, digest, summary, source }) => ({
      kind,
      digest,
      summary,
      source,
    })),
    ladder,
    verdict: { ...verdict, decision: "accept" },
    judge: {
      id: judge.id,
      nameDigest,
      signIn: judge.signIn,
      weakestSignIn: judge.signIn === "token",
      personOutsideHarness: requirement.attempt?.runner?.tokenId !== judge.id,
      isAuthor: requirement.authorId === judge.id,
    },
    disclosable: [nameDigest, verdict.reasonDigest, ...proof, ...noteDigests(dossier)],
  };
  const subject: ConstatStatement["subject"] = [
    ...commit,
    { name: reference, digest: { sha256: hash } },
  ];
  return { _type: statementType, subject, predicateType: constatType, predicate };
}

export function chainHeadOf(
  { id, slug, repository }: ProjectName,
  last: Link,
  now: number,
): ChainHeadStatement {
  const { number, digest } = last;
  return {
    _type: statementType,
    subject: [{ name: `constat ${number}`, digest: { sha256: digest } }],
    predicateType: chainHeadType,
    predicate: { project: { id, slug, repository }, number, digest, signedAt: iso(now) },
  };
}
