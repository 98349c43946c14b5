import { eq } from "drizzle-orm";
import { loadWitnessedProject, type WitnessedProject } from "../../../adapters/witness/doors.ts";
import type { CommitPlace } from "../../../adapters/witness/evidence.ts";
import { doors, evidencePieces } from "../../../adapters/witness/evidence-tables.ts";
import { newDisclosure, storeDisclosures } from "../../../adapters/witness/verdicts.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import type { Actor } from "../../../core/platform/access.ts";
import { type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { witnessLimits } from "../../../core/platform/limits.ts";
import { noticeLetter } from "../../../core/platform/notice.ts";
import type { ManualReview } from "../../../core/witness/commands.ts";
import type { Dossier } from "../../../core/witness/door/door.ts";
import { closeDossier, reopenDossier, stampEvidence } from "../../../core/witness/door/dossier.ts";
import { headline, publicationOf } from "../../../core/witness/door/publication.ts";
import type { Evidence, Observed } from "../../../core/witness/evidence/evidence.ts";
import type { WitnessState } from "../../../core/witness/state.ts";
import { doorMoved } from "../../../core/witness/verdict.ts";
import type { RequirementTurn } from "../ledger/part.ts";
import { queueAction } from "../outbox/actions.ts";

export type WitnessTurn = RequirementTurn<WitnessState>;

export function projectOf({ db, env, requirement }: WitnessTurn): Promise<WitnessedProject> {
  return loadWitnessedProject(db, requirement.projectId, env.ASSAY_PUBLIC_URL);
}

export function placeOf({ item, requirement }: WitnessTurn, head: string | null): CommitPlace {
  return { workspaceId: item.workspaceId, projectId: requirement.projectId, commitSha: head ?? "" };
}

/** The committed dossier, if it is of the attempt and head that are being watched. */
export async function loadDossier({
  db,
  requirement,
  state,
}: WitnessTurn): Promise<Dossier | null> {
  const row = await db.select().from(doors).where(eq(doors.requirementId, requirement.id)).get();
  const current =
    row?.dossier.attemptId === state.watch?.attemptId && row?.dossier.head === state.watch?.head;
  return current && row ? reopenDossier(row.dossier) : null;
}

export function storeDossier(turn: WitnessTurn, dossier: Dossier, earlier: Evidence[] = []): void {
  const { db, now, item, requirement } = turn;
  const owner = { workspaceId: item.workspaceId, requirementId: requirement.id };
  const set = { dossier, pullRequest: dossier.pullRequest?.number ?? null };
  const row = { ...owner, ...set, projectId: requirement.projectId };
  turn.write(db.insert(doors).values(row).onConflictDoUpdate({ target: doors.requirementId, set }));

  const known = new Set(earlier.map(({ id }) => id));
  for (const piece of dossier.evidence) {
    if (known.has(piece.id) || piece.result === "pending") continue;
    const facts = {
      id: piece.id,
      attemptId: dossier.attemptId,
      blobDigest: piece.blob?.digest,
      createdAt: now,
    };
    turn.write(
      db
        .insert(evidencePieces)
        .values({ ...owner, ...facts, piece })
        .onConflictDoNothing(),
    );
  }
}

export function markDoor(turn: WitnessTurn, openedAt: number | null): void {
  turn.write(
    turn.db.update(doors).set({ openedAt }).where(eq(doors.requirementId, turn.requirement.id)),
  );
}

/** The one comment, if the project has turned it on. The commit keeps the check. */
export function publish(
  turn: WitnessTurn,
  project: WitnessedProject,
  dossier: Dossier,
  standing: string,
): void {
  const { head, pullRequest } = dossier;
  if (!project.publish || !project.connectionId || !head || !pullRequest) return;

  const { id, number } = turn.requirement;
  const detailsUrl = `${project.consoleUrl}/door/${id}`;
  const title = `${referenceOf(number)} ${standing}`;
  const body = publicationOf(dossier, title, detailsUrl);
  const key = `witness/${id}/${++turn.state.publications}`;

  const on = { kind: "pull_request", number: pullRequest.number } as const;
  queueAction(turn, {
    key: `${key}/comment`,
    slot: `witness/${id}/${on.number}`,
    project,
    order: { type: "comment", on, body },
  });
}

export function publishOpenDoor(
  turn: WitnessTurn,
  project: WitnessedProject,
  dossier: Dossier,
): void {
  publish(turn, project, dossier, "is waiting for a judge");
}

export async function openDoor(
  turn: WitnessTurn,
  project: WitnessedProject,
  dossier: Dossier,
): Promise<void> {
  if (await turn.apply({ name: "door_opened" })) return;
  markDoor(turn, turn.now);
  publishOpenDoor(turn, project, dossier);

  const { id, number, words } = turn.requirement;
  turn.tell(
    ...noticeLetter(project.workspaceId, {
      kind: "door_open",
      key: `${dossier.attemptId}/${dossier.head}`,
      projectId: project.id,
      subjectId: id,
      title: `${referenceOf(number)} is waiting for a judge in ${project.slug}: ${words.title}`,
      detail: headline(dossier),
    }),
  );
}

export async function recordManualReview(
  turn: WitnessTurn,
  { note, result, doorDigest, by }: ManualReview & { by: Actor },
): Promise<{ evidenceDigest: string; doorDigest: string } | Refusal> {
  const dossier = await loadDossier(turn);
  if (!dossier) {
    const { state } = turn.requirement;
    return refuse(
      "conflict",
      "nothing_to_review",
      `The requirement is ${state}: no finished attempt awaits a verdict.`,
      { state },
    );
  }
  if (doorDigest === undefined && turn.state.watch?.formerHead) {
    const detail =
      "The requirement has had more than one head. Send the doorDigest of the one seen.";
    return refuse("conflict", "door_moved", detail);
  }
  if ((doorDigest ?? dossier.digest) !== dossier.digest) return doorMoved;
  const earlier = dossier.evidence.filter(({ kind }) => kind === "manual_review").length;
  if (earlier >= witnessLimits.manualReviews) {
    return refuse(
      "conflict",
      "too_many_manual_reviews",
      `This head already has ${earlier} manual reviews.`,
    );
  }

  const text = newDisclosure(note);
  const found = { passed: "found it sound", failed: "found a fault", noted: "left a note" }[result];
  const observed: Observed = {
    kind: "manual_review",
    name: `manual review ${earlier + 1}`,
    head: dossier.head,
    result,
    blob: null,
    summary: `A judge looked, and ${found}.`,
    source: { reportedBy: "person", via: "member", name: by.id, url: null },
    data: { note: text.digest },
  };
  const piece = stampEvidence(observed, dossier.attemptId, turn.now);
  const next = closeDossier({ ...dossier, evidence: [...dossier.evidence, piece] });

  storeDossier(turn, next, dossier.evidence);
  turn.write(...storeDisclosures(turn.db, turn.item.workspaceId, by.id, [text]));
  turn.log("manual_review_recorded", { evidence: piece.digest }, by);
  return { evidenceDigest: piece.digest, doorDigest: next.digest };
}
