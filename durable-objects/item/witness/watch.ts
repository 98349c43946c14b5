import type { Database } from "../../../adapters/platform/database.ts";
import { findSuppliedRange } from "../../../adapters/witness/change.ts";
import { type CommitPlace, countPushedUploads } from "../../../adapters/witness/evidence.ts";
import { type CommitSubscription, commitAddress } from "../../../core/forges/commit.ts";
import { workAddress } from "../../../core/forges/record.ts";
import {
  criteriaToTry,
  type Requirement,
  requirementAddress,
} from "../../../core/ledger/requirements/requirement.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import { climb } from "../../../core/proof/climb.ts";
import { reportsInfeasible } from "../../../core/witness/door/claims.ts";
import { closeDossier, composeDossier } from "../../../core/witness/door/dossier.ts";
import { settle } from "../../../core/witness/door/settling.ts";
import { blankLook, type Look, type LookOrder, lookTask } from "../../../core/witness/look.ts";
import { asked, newPoll, prompted, resending } from "../../../core/witness/polling.ts";
import type { Watch } from "../../../core/witness/state.ts";
import { untilAnswered } from "../platform/deadlines.ts";
import {
  loadDossier,
  openDoor,
  placeOf,
  projectOf,
  storeDossier,
  type WitnessStep,
} from "./door.ts";

const askToLook = untilAnswered(lookTask, resending);

/** How long after the deadline the door opens although no look has come back. */
const silenceMs = 120_000;

function unseen(requirement: Requirement): Look {
  const footing = { sightings: [], checks: [], changed: [] };
  return blankLook(
    criteriaToTry(requirement).map((criterion, index) => climb(index + 1, criterion, footing)),
  );
}

async function anythingSent(db: Database, place: CommitPlace): Promise<boolean> {
  const [uploads, range] = await Promise.all([
    countPushedUploads(db, place),
    findSuppliedRange(db, place),
  ]);
  return uploads > 0 || range !== undefined;
}

export function followPullRequest(step: WitnessStep, number: number): void {
  const { id } = step.requirement;
  const event = { id: derivedId("flw", id), name: "followed", data: { requirementId: id } };
  step.tell(workAddress(step.item, "pull_request", number), event);
}

/** Starts on the current attempt's head. Whatever was seen at another head is stale from here on. */
export async function startWatch(step: WitnessStep): Promise<void> {
  const { requirement, state, now, item } = step;
  const { attempt } = requirement;
  if (!attempt) return;

  const { head, pullRequest } = attempt;
  const project = await projectOf(step);
  const onForge = project.connectionId !== null && (head ?? pullRequest) !== null;
  const waiting = head !== null && !onForge && (await anythingSent(step.db, placeOf(step, head)));

  // With no change to look at, or an honest "infeasible", no evidence is on its way.
  const final = (!onForge && head === null) || reportsInfeasible(attempt);
  const deadlineAt = final ? now : now + project.evidenceDeadlineSeconds * 1000;
  const watch: Watch = {
    attemptId: attempt.id,
    head,
    formerHead: state.lastHead,
    startedAt: now,
    deadlineAt,
    uploads: 0,
    patch: null,
    forgeUpdatedAt: null,
    reviewRequested: false,
    poll: newPoll(onForge || waiting ? now : null),
  };
  Object.assign(state, {
    watch,
    lastHead: head,
    findings: { failingTests: [], reviewProblems: [] },
  });

  if (head) {
    const data: CommitSubscription = {
      subscriber: requirementAddress({ ...item, id: requirement.id }),
    };
    step.tell(commitAddress(item, head), {
      id: derivedId("sub", item.id),
      name: "subscribed",
      data,
    });
  }
  if (onForge && pullRequest !== null) followPullRequest(step, pullRequest);

  const look = {
    ...unseen(requirement),
    unread: onForge ? ["The forge has not been read yet."] : [],
  };
  const { opensAt, missing } = settle(look, requirement.envelope.evidence, watch);
  const dossier = composeDossier(attempt, look, missing, [], now);
  storeDossier(step, dossier);

  // What has been sent is read first, or the door and its notice would say that there is nothing.
  if (!onForge && !waiting && opensAt <= now) await openDoor(step, project, dossier);
  else watch.poll.dueAt ??= deadlineAt;
}

export function promptLook({ state: { watch }, now }: WitnessStep): void {
  if (watch) watch.poll = prompted(watch.poll, now);
}

/** Opens the door on what is known, and says that it is not all. */
async function openUnread(step: WitnessStep, watch: Watch): Promise<void> {
  const dossier = await loadDossier(step);
  if (!dossier) return;

  const missing = [...dossier.missing, "The newest evidence could not be read in time."];
  const partial = closeDossier({ ...dossier, missing });
  watch.uploads = await countPushedUploads(step.db, placeOf(step, watch.head));
  storeDossier(step, partial, dossier.evidence);
  await openDoor(step, await projectOf(step), partial);
}

export async function advanceWatch(step: WitnessStep, watch: Watch): Promise<void> {
  const { requirement, now } = step;
  const silent = watch.poll.awaited && now >= watch.deadlineAt + silenceMs;
  if (silent && requirement.state === "implemented") await openUnread(step, watch);

  watch.poll = asked(watch.poll);
  const { attemptId, head, poll } = watch;
  const payload: LookOrder = {
    requirementId: requirement.id,
    attemptId,
    head,
    startedAt: watch.startedAt,
    number: poll.number,
  };
  const key = `${attemptId}/${watch.startedAt}/${head}/${poll.number}`;
  watch.poll.dueAt = askToLook(step, { sandbox: `witness/${requirement.id}`, key, payload });
}
