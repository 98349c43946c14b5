import { verdicts } from "../../../adapters/ledger/outcome-tables.ts";
import { insertRows } from "../../../adapters/platform/database.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { newestConstat } from "../../../adapters/witness/constats.ts";
import type { WitnessedProject } from "../../../adapters/witness/doors.ts";
import { countPushedUploads } from "../../../adapters/witness/evidence.ts";
import { openKeyring } from "../../../adapters/witness/keys.ts";
import { citedBlobs, constats, type VerdictRow } from "../../../adapters/witness/verdict-tables.ts";
import {
  newDisclosure,
  storeDisclosures,
  viewVerdict,
} from "../../../adapters/witness/verdicts.ts";
import { illegalMove } from "../../../core/ledger/requirements/transitions.ts";
import { actorOf } from "../../../core/platform/access.ts";
import { isRefusal, type Refusal } from "../../../core/platform/api/refusal.ts";
import type { VerdictCommand } from "../../../core/witness/commands.ts";
import { sealEnvelope } from "../../../core/witness/constats/dsse.ts";
import { constatStatementOf, type Link } from "../../../core/witness/constats/statement.ts";
import { reportsInfeasible } from "../../../core/witness/door/claims.ts";
import type { Dossier } from "../../../core/witness/door/door.ts";
import {
  chainMoved,
  doorMoved,
  headNotConfirmed,
  headUnconfirmed,
  stillLooking,
  type VerdictView,
} from "../../../core/witness/verdict.ts";
import { isDue } from "../platform/deadlines.ts";
import { loadDossier, placeOf, projectOf, publish, type WitnessStep } from "./door.ts";
import { startRelease } from "./release.ts";

/** The dossier, if it is the one that the judge saw and nothing newer is known to exist. */
async function dossierSeen(
  step: WitnessStep,
  { order, forge }: VerdictCommand,
): Promise<Dossier | Refusal> {
  const { state } = step;
  const dossier = await loadDossier(step);
  const place = placeOf(step, dossier?.head ?? null);
  const unread = (await countPushedUploads(step.db, place)) > (state.watch?.uploads ?? 0);
  if (dossier?.digest !== order.doorDigest || unread) return doorMoved;

  if (forge === null) return dossier;
  if ("head" in forge) return forge.head === dossier.head ? dossier : doorMoved;
  if (order.requireConfirmedHead) return headUnconfirmed(forge.unanswered);
  return { ...dossier, missing: [...dossier.missing, headNotConfirmed] };
}

function isLooking({ requirement, state: { watch }, now }: WitnessStep): boolean {
  if (requirement.state !== "validating" || !watch) return false;
  return watch.poll.awaited || isDue(watch.poll.dueAt, now);
}

function storeVerdict(step: WitnessStep, row: VerdictRow): void {
  const { id: verdictId, workspaceId, dossier } = row;
  const blobs = new Map(
    dossier.evidence.flatMap(({ blob }) => (blob ? [[blob.digest, blob.mediaType]] : [])),
  );
  const cited = [...blobs].map(([digest, mediaType]) => ({
    workspaceId,
    verdictId,
    digest,
    mediaType,
  }));
  step.write(step.db.insert(verdicts).values(row), ...insertRows(step.db, citedBlobs, cited));
}

/** Signs as the next in the chain. If another takes that number first, the whole verdict is tried again. */
async function sealConstat(
  step: WitnessStep,
  project: WitnessedProject,
  row: VerdictRow,
  { judge, confirmation }: VerdictCommand,
): Promise<Link> {
  const { db, env, requirement, now } = step;
  const {
    id,
    workspaceId,
    projectId,
    requirementId,
    dossier,
    nameDigest,
    reasonDigest,
    proofDigest,
  } = row;
  const keyring = await openKeyring(env, db, workspaceId);
  const previous = await newestConstat(db, projectId);

  const confirmed =
    confirmation && proofDigest
      ? { method: confirmation.method, verdictDigest: confirmation.verdictDigest, proofDigest }
      : null;
  const verdict = { id, reasonDigest, confirmation: confirmed };
  const statement = constatStatementOf({
    project,
    requirement,
    dossier,
    judge,
    nameDigest,
    verdict,
    previous,
    now,
  });
  const { envelope, digest } = sealEnvelope(statement, keyring.signer);

  const { number, disclosable, requirement: frozen } = statement.predicate;
  const constat = {
    id: newId("cst"),
    workspaceId,
    projectId,
    number,
    digest,
    previous: previous?.digest ?? null,
    verdictId: id,
    requirementId,
    reference: frozen.reference,
    title: frozen.title,
    commitSha: dossier.head,
    disclosable,
    envelope,
    createdAt: now,
  };
  step.write(db.insert(constats).values(constat), ...keyring.keep());
  step.refuseOn(chainMoved.code, chainMoved);
  return { number, digest };
}

/** The verdict, its constat, its release and the requirement's move commit as one batch. */
export async function giveVerdict(
  step: WitnessStep,
  command: VerdictCommand,
): Promise<VerdictView | Refusal> {
  const { db, item, requirement, now } = step;
  const { order, judge, confirmation } = command;
  const accepted = order.decision === "accept";
  if (isLooking(step) && command.patient) return stillLooking;

  const dossier =
    illegalMove(requirement.state, accepted ? "accepted" : "refused") ??
    (await dossierSeen(step, command));
  if (isRefusal(dossier)) return dossier;

  const [name, reason] = [newDisclosure(judge.name), newDisclosure(order.reason)];
  const proof = confirmation ? [newDisclosure(JSON.stringify(confirmation.proof))] : [];
  const row: VerdictRow = {
    id: newId("vrd"),
    workspaceId: item.workspaceId,
    projectId: requirement.projectId,
    requirementId: requirement.id,
    attemptId: dossier.attemptId,
    decision: order.decision,
    judgeId: judge.id,
    signIn: judge.signIn,
    nameDigest: name.digest,
    reasonDigest: reason.digest,
    proofDigest: proof[0]?.digest ?? null,
    dossier,
    createdAt: now,
  };
  storeVerdict(step, row);
  step.write(...storeDisclosures(db, item.workspaceId, judge.id, [name, reason, ...proof]));

  const project = await projectOf(step);
  const patch = step.state.watch?.patch ?? null;
  const constat = accepted ? await sealConstat(step, project, row, command) : undefined;
  const notDone = reportsInfeasible(dossier);
  const refusal = await step.apply(
    constat
      ? {
          name: notDone ? "agreed_not_done" : "accepted",
          verdictId: row.id,
          constat: constat.number,
        }
      : { name: "refused", verdictId: row.id },
    actorOf(judge),
  );
  if (refusal) return refusal;

  if (constat) {
    await startRelease(step, project, constat.number, dossier, patch);
    const standing = notDone ? "is not done, agreed" : "was accepted by a judge";
    publish(step, project, dossier, `${standing}, in constat ${constat.number}`);
  } else {
    publish(step, project, dossier, "was refused by a judge");
    if (order.retry) {
      // The judge's own words stay with the verdict, where they can be erased.
      const reason = "A judge refused the last attempt, and asked for another.";
      await step.apply({ name: "retried", reason, ...step.findings() }, actorOf(judge));
    }
  }
  return viewVerdict(row, constat, [name, reason]);
}
