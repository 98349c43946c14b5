import type { Database } from "../../../adapters/platform/database.ts";
import { findSuppliedRange } from "../../../adapters/witness/change.ts";
import { type CommitPlace, countPushedUploads } from "../../../adapters/witness/evidence.ts";
import { type CommitSubscription, commitAddress } from "../../../core/forges/commit.ts";
import { workAddress } from "../../../core/forges/record.ts";
import {
  type Requirement,
  requirementAddress,
} from "../../../core/ledger/requirements/requirement.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import { climb } from "../../../core/proof/climb.ts";
import { reportsInfeasible } from "../../../core/witness/door/claims.ts";
import { closeDossier, composeDossier } from "../../../core/witness/door/dossier.ts";
import { settle } from "../../../core/witness/door/settling.ts";
import { blankLook, type Look, type LookOrder, lookTask } from "../../../core/witness/look.ts";
import { asked, newPoll, prompted } from "../../../core/witness/polling.ts";
import type { Watch } from "../../../core/witness/state.ts";
import {
  loadDossier,
  openDoor,
  placeOf,
  projectOf,
  storeDossier,
  type WitnessTurn,
} from "./door.ts";

/** How long after the deadline the door opens although no look has come back. */
const silenceMs = 120_000;

function unseen({ words }: Requirement): Look {
  const footing = { sightings: [], checks: [], changed: [] };
  return blankLook(words.criteria.map((criterion, index) => climb(index + 1, criterion, footing)));
}

async function anythingSent(db: Database, place: CommitPlace): Promise<boolean> {
  const [uploads, range] = await Promise.all([
    countPushedUploads(db, place),
    findSuppliedRange(db, place),
  ]);
  return uploads > 0 || range !== undefined;
}

export function followPullRequest(turn: WitnessTurn, number: number): void {
  const { id } = turn.requirement;
  const event = { id: derivedId("flw", id), name: "followed", data: { requirementId: id } };
  turn.tell(workAddress(turn.item, "pull_request", number), event);
}

/** Starts on the current attempt's head. Whatever was seen at another head is stale from here on. */
export async function startWatch(turn: WitnessTurn): Promise<void> {
  const { requirement, state, now, item } = turn;
  const { attempt } = requirement;
  if (!attempt) return;

  const { head, pullRequest } = attempt;
  const project = await projectOf(turn);
  const onForge = project.connectionId !== null && (head ?? pullRequest) !== null;
  const waiting = head !== null && !onForge && (await anythingSent(turn.db, placeOf(turn, head)));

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
    turn.tell(commitAddress(item, head), {
      id: derivedId("sub", item.id),
      name: "subscribed",
      data,
    });
  }
  if (onForge && pullRequest !== null) followPullRequest(turn, pullRequest);

  const look = {
    ...unseen(requirement),
    unread: onForge ? ["The forge has not been read yet."] : [],
  };
  const { opensAt, missing } = settle(look, requirement.envelope.evidence, watch);
  const dossier = composeDossier(attempt, look, missing, [], now);
  storeDossier(turn, dossier);

  // What has been sent is read first, or the door and its notice would say that there is nothing.
  if (!onForge && !waiting && opensAt <= now) await openDoor(turn, project, dossier);
  else watch.poll.dueAt ??= deadlineAt;
}

export function promptLook({ state: { watch }, now }: WitnessTurn): void {
  if (watch) watch.poll = prompted(watch.poll, now);
}

/** Opens the door on what is known, and says that it is not all. */
async function openUnread(turn: WitnessTurn, watch: Watch): Promise<void> {
  const dossier = await loadDossier(turn);
  if (!dossier) return;

  const missing = [...dossier.missing, "The newest evidence could not be read in time."];
  const partial = closeDossier({ ...dossier, missing });
  watch.uploads = await countPushedUploads(turn.db, placeOf(turn, watch.head));
  storeDossier(turn, partial, dossier.evidence);
  await openDoor(turn, await projectOf(turn), partial);
}

export async function advanceWatch(turn: WitnessTurn, watch: Watch): Promise<void> {
  const { requirement, now } = turn;
  const silent = watch.poll.awaited && now >= watch.deadlineAt + silenceMs;
  if (silent && requirement.state === "implemented") await openUnread(turn, watch);

  watch.poll = asked(watch.poll, now);
  const { attemptId, head, poll } = watch;
  const payload: LookOrder = {
    requirementId: requirement.id,
    attemptId,
    head,
    startedAt: watch.startedAt,
    number: poll.number,
  };
  const key = `${attemptId}/${watch.startedAt}/${head}/${poll.number}`;
  turn.dispatch(lookTask, { sandbox: `witness/${requirement.id}`, key, payload });
}
