import { eq } from "drizzle-orm";
import { loadWitnessedProject, type WitnessedProject } from "../../../adapters/witness/doors.ts";
import type { CommitPlace } from "../../../adapters/witness/evidence.ts";
import { doors, evidencePieces } from "../../../adapters/witness/evidence-tables.ts";
import { newDisclosure, storeDisclosures } from "../../../adapters/witness/verdicts.ts";
import { referenceOf } from "../../../core/ledger/requirements/words.ts";
import type { Actor } from "../../../core/platform/access.ts";
import { type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { stateInWords } from "../../../core/platform/glossary.ts";
import { witnessLimits } from "../../../core/platform/limits.ts";
import { noticeLetter } from "../../../core/platform/notice.ts";
import type { ManualReview } from "../../../core/witness/commands.ts";
import type { Dossier } from "../../../core/witness/door/door.ts";
import { closeDossier, reopenDossier, stampEvidence } from "../../../core/witness/door/dossier.ts";
import { headline, publicationOf } from "../../../core/witness/door/publication.ts";
import type { Evidence, Observed } from "../../../core/witness/evidence/evidence.ts";
import type { WitnessState } from "../../../core/witness/state.ts";
import { doorMoved } from "../../../core/witness/verdict.ts";
import type { RequirementStep } from "../ledger/step.ts";
import { queueAction } from "../outbox/actions.ts";

export type WitnessStep = RequirementStep<WitnessState>;

export function projectOf({ db, env, requirement }: WitnessStep): Promise<WitnessedProject> {
  return loadWitnessedProject(db, requirement.projectId, env.ASSAY_PUBLIC_URL);
}

export function placeOf({ item, requirement }: WitnessStep, head: string | null): CommitPlace {
  return { workspaceId: item.workspaceId, projectId: requirement.projectId, commitSha: head ?? "" };
}

/** The committed dossier, if it is of the attempt and head that are being watched. */
export async function loadDossier({
  db,
  requirement,
  state,
}: WitnessStep): Promise<Dossier | null> {
  const row = await db.select().from(doors).where(eq(doors.requirementId, requirement.id)).get();
  const current =
    row?.dossier.attemptId === state.watch?.attemptId && row?.dossier.head === state.watch?.head;
  return current && row ? reopenDossier(row.dossier) : null;
}

export function storeDossier(step: WitnessStep, dossier: Dossier, earlier: Evidence[] = []): void {
  const { db, now, item, requirement } = step;
  const owner = { workspaceId: item.workspaceId, requirementId: requirement.id };
  const set = { dossier, pullRequest: dossier.pullRequest?.number ?? null };
  const row = { ...owner, ...set, projectId: requirement.projectId };
  step.write(db.insert(doors).values(row).onConflictDoUpdate({ target: doors.requirementId, set }));

  const known = new Set(earlier.map(({ id }) => id));
  for (const piece of dossier.evidence) {
    if (known.has(piece.id) || piece.result === "pending") continue;
    const facts = {
      id: piece.id,
      attemptId: dossier.attemptId,
      blobDigest: piece.blob?.digest,
      createdAt: now,
    };
    step.write(
      db
        .insert(evidencePieces)
        .values({ ...owner, ...facts, piece })
        .onConflictDoNothing(),
    );
  }
}

export function markDoor(step: WitnessStep, openedAt: number | null): void {
  step.write(
    step.db.update(doors).set({ openedAt }).where(eq(doors.requirementId, step.requirement.id)),
  );
}

/** The one comment, if the project has turned it on. The commit keeps the check. */
export function publish(
  step: WitnessStep,
  project: WitnessedProject,
  dossier: Dossier,
  standing: string,
): void {
  const { head, pullRequest } = dossier;
  if (!project.publish || !project.connectionId || !head || !pullRequest) return;

  const { id, number } = step.requirement;
  const detailsUrl = `${project.consoleUrl}/door/${id}`;
  const title = `${referenceOf(number)} ${standing}`;
  const body = publicationOf(dossier, title, detailsUrl);
  const key = `witness/${id}/${++step.state.publications}`;

  const on = { kind: "pull_request", number: pullRequest.number } as const;
  queueAction(step, {
    key: `${key}/comment`,
    slot: `witness/${id}/${on.number}`,
    project,
    order: { type: "comment", on, body },
  });
}

export function publishOpenDoor(
  step: WitnessStep,
  project: WitnessedProject,
  dossier: Dossier,
): void {
  publish(step, project, dossier, "is waiting for a judge");
}

export async function openDoor(
  step: WitnessStep,
  project: WitnessedProject,
  dossier: Dossier,
): Promise<void> {
  if (await step.apply({ name: "door_opened" })) return;
  markDoor(step, step.now);
  publishOpenDoor(step, project, dossier);

  const { id, number, words } = step.requirement;
  step.tell(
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
  step: WitnessStep,
  { note, result, doorDigest, by }: ManualReview & { by: Actor },
): Promise<{ evidenceDigest: string; doorDigest: string } | Refusal> {
  const dossier = await loadDossier(step);
  if (!dossier) {
    const { state } = step.requirement;
    return refuse(
      "conflict",
      "nothing_to_review",
      `The requirement is ${stateInWords(state)}: no finished attempt awaits a verdict.`,
      { state },
    );
  }
  if (doorDigest === undefined && step.state.watch?.formerHead) {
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
  const piece = stampEvidence(observed, dossier.attemptId, step.now);
  const next = closeDossier({ ...dossier, evidence: [...dossier.evidence, piece] });

  storeDossier(step, next, dossier.evidence);
  step.write(...storeDisclosures(step.db, step.item.workspaceId, by.id, [text]));
  step.log("manual_review_recorded", { evidence: piece.digest }, by);
  return { evidenceDigest: piece.digest, doorDigest: next.digest };
}
