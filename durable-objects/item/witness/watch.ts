import type { Database } from "../../../adapters/records/database.ts";
import {
  type CommitPlace,
  countPushedUploads,
} from "../../../adapters/records/evidence/uploads.ts";
import { findSuppliedRange } from "../../../adapters/witness/supplied.ts";
import { type CommitSubscription, commitAddress } from "../../../core/commits/commit.ts";
import { derivedId } from "../../../core/digests/digest.ts";
import { reportsInfeasible } from "../../../core/door/claims.ts";
import { closeDossier, composeDossier } from "../../../core/door/dossier.ts";
import { settle } from "../../../core/door/settling.ts";
import { climb } from "../../../core/evidence/climb.ts";
import {
  type Findings,
  type Requirement,
  requirementAddress,
} from "../../../core/requirements/requirement.ts";
import {
  blankLook,
  type Look,
  type LookOrder,
  lookTask,
  methodPractice,
} from "../../../core/witness/look.ts";
import { answered, asked, newPoll, prompted } from "../../../core/witness/polling.ts";
import type { Watch } from "../../../core/witness/state.ts";
import type { ReviewRequest } from "../../../core/work/commands.ts";
import { type WorkRecord, workAddress } from "../../../core/work/record.ts";
import {
  loadDossier,
  openDoor,
  placeOf,
  projectOf,
  publishOpenDoor,
  storeDossier,
  type WitnessTurn,
} from "./door.ts";

/** Webhooks prompt most looks. These are for the ones that never come. */
const longestPauseMs = 60_000;
/** How long a forge may go on showing the head from before a push. */
const forgeLagMs = 20_000;
/** How long after the deadline the door opens although no look has come back. */
const silenceMs = 120_000;
const findingsKept = 30;
const letterBodyCharacters = 20_000;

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
    ...{ attemptId: attempt.id, head, formerHead: state.lastHead, startedAt: now, deadlineAt },
    ...{ uploads: 0, patch: null, forgeUpdatedAt: null, reviewRequested: false },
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

  if (!onForge && opensAt <= now) await openDoor(turn, project, dossier);
  else watch.poll.dueAt ??= deadlineAt;
}

export function promptLook({ state: { watch }, now }: WitnessTurn): void {
  if (watch) watch.poll = prompted(watch.poll, now);
}

export async function advanceWatch(turn: WitnessTurn, watch: Watch): Promise<void> {
  const { requirement, now } = turn;
  const silent = watch.poll.awaited && now >= watch.deadlineAt + silenceMs;
  if (silent && requirement.state === "implemented") {
    const dossier = await loadDossier(turn);
    watch.uploads = await countPushedUploads(turn.db, placeOf(turn, watch.head));
    const missing = [...(dossier?.missing ?? []), "The newest evidence could not be read in time."];
    if (dossier) {
      const partial = closeDossier({ ...dossier, missing });
      storeDossier(turn, partial, dossier.evidence);
      await openDoor(turn, await projectOf(turn), partial);
    }
  }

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

function findingsOf({ failingTests, ci, review }: Look): Findings {
  const checks =
    ci?.flatMap(({ name, state }) => (state === "failed" ? `CI check: ${name}` : [])) ?? [];
  const problems = review?.observations.flatMap(({ practice, problems }) =>
    problems.map(
      ({ path, line, message }) => `${practice}${path ? `, ${path}:${line}` : ""}: ${message}`,
    ),
  );
  const kept = (lines: string[]): string[] => [...new Set(lines)].slice(0, findingsKept);
  return { failingTests: kept([...failingTests, ...checks]), reviewProblems: kept(problems ?? []) };
}

function requestMethodReview(turn: WitnessTurn, watch: Watch, record: WorkRecord): void {
  if (watch.reviewRequested || record.number === null) return;
  watch.reviewRequested = true;

  // The record only serves an item that has missed its webhooks, and a letter must stay small.
  const small = record.body.length <= letterBodyCharacters;
  const data: ReviewRequest = {
    origin: "request",
    practices: [methodPractice],
    silent: true,
    ...(small && { record }),
  };
  const id = derivedId("mth", watch.attemptId, watch.head, watch.startedAt);
  turn.tell(workAddress(turn.item, "pull_request", record.number), { id, name: "requested", data });
}

export function closePullRequest(turn: WitnessTurn): Promise<unknown> {
  const summary = "The pull request was closed.";
  return turn.apply({ name: "blocked", category: "pull_request_closed", summary });
}

/** The forge has the last word on the head, whatever the attempt said. True if the look is of no use. */
async function followForge(
  turn: WitnessTurn,
  watch: Watch,
  record: WorkRecord | null,
): Promise<boolean> {
  if (record?.state === "closed") await closePullRequest(turn);
  else if (!record?.head || record.head === watch.head) return false;
  else if (record.head === watch.formerHead && turn.now < watch.startedAt + forgeLagMs) {
    watch.poll = answered(watch.poll, turn.now, { longestPauseMs });
  } else await turn.apply({ name: "pushed", head: record.head });
  return true;
}

export async function reportLook(
  turn: WitnessTurn,
  order: LookOrder & { look: Look },
): Promise<null> {
  const { requirement, state, now } = turn;
  const { watch } = state;
  const { attempt } = requirement;
  const { look } = order;
  if (!watch?.poll.awaited || !attempt) return null;
  const expected = watch.attemptId === order.attemptId && watch.head === order.head;
  if (!expected || watch.startedAt !== order.startedAt || watch.poll.number !== order.number)
    return null;
  if (await followForge(turn, watch, look.pullRequest)) return null;

  const open = requirement.state === "validating";
  if (look.interrupted && open && look.uploads === watch.uploads) {
    // An outage must not take evidence away from a door that is already open.
    watch.poll = answered(watch.poll, now, { longestPauseMs: longestPauseMs * 10 });
    return null;
  }

  const earlier = await loadDossier(turn);
  const { opensAt, missing, redAt } = settle(look, requirement.envelope.evidence, watch);
  const dossier = composeDossier(attempt, look, missing, earlier?.evidence ?? [], now);
  storeDossier(turn, dossier, earlier?.evidence);
  Object.assign(watch, {
    uploads: look.uploads,
    patch: look.patch,
    forgeUpdatedAt: look.pullRequest?.updatedAt ?? null,
  });
  state.findings = findingsOf(look);
  if (look.pullRequest) requestMethodReview(turn, watch, look.pullRequest);

  const settled = opensAt <= now && !(watch.poll.outdated && now < watch.deadlineAt);
  const again = { longestPauseMs, notAfter: open || settled ? undefined : opensAt };
  watch.poll = answered(watch.poll, now, (open || settled) && !look.interrupted ? null : again);

  if (open) {
    if (dossier.digest !== earlier?.digest) publishOpenDoor(turn, await projectOf(turn), dossier);
    return null;
  }
  // A runner cannot push to a fork, and an honest "infeasible" is for a judge.
  const forJudge = look.pullRequest?.fork || reportsInfeasible(attempt);
  const retry =
    redAt <= now &&
    !forJudge &&
    requirement.automaticRetries < requirement.envelope.automaticRetries;
  if (
    retry &&
    !(await turn.apply({ name: "retried_automatically", reason: "CI failed.", ...state.findings }))
  ) {
    return null;
  }
  if (settled) await openDoor(turn, await projectOf(turn), dossier);
  return null;
}
