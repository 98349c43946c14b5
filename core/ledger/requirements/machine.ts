import type { Refusal } from "../../platform/api/refusal.ts";
import type { Attempt } from "../attempts/attempt.ts";
import { endedAttempt, newAttempt, startedAttempt, withUsage } from "../attempts/lifecycle.ts";
import { budgetOf } from "./envelope.ts";
import type { Creation, EventData, EventName, RequirementEvent, Stamp } from "./events.ts";
import type { Requirement } from "./requirement.ts";
import { illegalMove, stateAfter } from "./transitions.ts";

type Changes = Partial<Requirement>;
type Reducer<Name extends EventName> = (
  requirement: Requirement,
  data: EventData[Name],
  stamp: Stamp,
) => Changes;

function changeAttempt(
  { attempt, declaredTokens }: Requirement,
  change: (attempt: Attempt) => Attempt,
): Changes {
  if (!attempt) return {};
  const changed = change(attempt);
  const added = changed.declaredTokens - attempt.declaredTokens;
  return { attempt: changed, declaredTokens: declaredTokens + added };
}

/** Raising the epoch is what refuses whoever still holds the attempt's token. */
function stop(requirement: Requirement, change: (attempt: Attempt) => Attempt): Changes {
  if (requirement.attempt?.status !== "running") return {};
  return { ...changeAttempt(requirement, change), epoch: requirement.epoch + 1 };
}

const reducers: { [Name in EventName]: Reducer<Name> } = {
  revised: ({ version, approval }, { words, envelope }) => ({
    words,
    envelope,
    budget: budgetOf(envelope),
    version: version + (approval ? 1 : 0),
    approval: null,
    failure: null,
    refusedIn: null,
    retry: null,
    offers: undefined,
  }),
  refiled: (_, { filing }) => ({ filing }),
  owner_erased: ({ filing }) => ({ filing: { ...filing, owner: null } }),
  approved: (_, { digest }, { at, by }) => ({ approval: { digest, by, at }, automaticRetries: 0 }),
  budget_raised: (_, { budget }) => ({ budget }),
  context_attached: ({ contexts }, { context }) => ({
    contexts: [...contexts.filter(({ digest }) => digest !== context.digest), context],
  }),
  context_removed: ({ contexts }, removed) => ({
    contexts: contexts.filter(({ digest }) => digest !== removed.digest),
  }),
  attempt_queued: (requirement, data, { at }) => ({
    queued: [...requirement.queued, newAttempt(requirement, data.attemptId, data, at)],
    attempts: requirement.attempts + 1,
  }),
  attempt_dropped: ({ queued }, { attemptId }) => ({
    queued: queued.filter(({ id }) => id !== attemptId),
  }),
  attempt_started(requirement, start, { at }) {
    const attempt = startedAttempt(requirement, start, at);
    const queued = requirement.queued.filter(({ id }) => id !== attempt.id);
    const attempts = Math.max(requirement.attempts, attempt.number);
    const continues = attempt.branch === requirement.attempt?.branch;
    const offers = continues ? requirement.offers : undefined;
    return { attempt, queued, attempts, epoch: attempt.epoch, offers };
  },
  lease_renewed: (requirement, { until }) =>
    changeAttempt(requirement, (attempt) => ({ ...attempt, leaseUntil: until })),
  checkpointed(requirement, { summary, proofHash, nextStep, ...usage }, { at }) {
    const repeated = requirement.checkpoint?.proofHash === proofHash;
    const changes = changeAttempt(requirement, (attempt) => ({
      ...withUsage(attempt, usage),
      checkpoints: attempt.checkpoints + 1,
      stagnation: repeated && attempt.checkpoints > 0 ? attempt.stagnation + 1 : 0,
      leaseUntil: at + (attempt.leaseSeconds ?? 0) * 1000,
    }));
    return { ...changes, checkpoint: { summary, proofHash, nextStep } };
  },
  check_offered: ({ offers }, { criterion, check }) => ({
    offers: { ...offers, [criterion]: check },
  }),
  finished: (requirement, report, { at }) =>
    changeAttempt(requirement, (attempt) => ({
      ...withUsage(attempt, report),
      status: "completed",
      claims: report.claims,
      endedAt: at,
      head: report.head ?? attempt.head,
      pullRequest: report.pullRequest ?? attempt.pullRequest,
    })),
  handed_back: (requirement, data, { at }) =>
    stop(requirement, (attempt) =>
      endedAttempt(withUsage(attempt, data), { reason: "handed_back", text: data.reason }, at),
    ),
  blocked(requirement, { category, summary, detail, ...usage }, { at }) {
    const ending = { reason: category, text: summary };
    const stopped = stop(requirement, (each) => endedAttempt(withUsage(each, usage), ending, at));
    return { ...stopped, failure: { category, summary, detail } };
  },
  pull_request_joined: (requirement, { pullRequest }) =>
    changeAttempt(requirement, (attempt) => ({ ...attempt, pullRequest })),
  pushed({ queued, attempt }, { head, attemptId = attempt?.id }) {
    const move = (each: Attempt): Attempt => (each.id === attemptId ? { ...each, head } : each);
    return { queued: queued.map(move), attempt: attempt && move(attempt) };
  },
  door_opened: () => ({}),
  accepted: () => ({ retry: null }),
  agreed_not_done: () => ({ retry: null }),
  found_not_done: () => ({ settled: null }),
  refused: (_, { verdictId }) => ({ refusedIn: verdictId }),
  retried: ({ failure, refusedIn }, { reason, failingTests, reviewProblems }) => ({
    retry: {
      reason,
      failingTests,
      reviewProblems,
      after: failure?.summary ?? null,
      verdictId: refusedIn,
    },
    failure: null,
    refusedIn: null,
    automaticRetries: 0,
  }),
  retried_automatically({ automaticRetries, failure, retry }, data) {
    const { reason, failingTests, reviewProblems } = data;
    // An attempt that was cut short has not answered what it was retried for.
    const note = (failure && retry) ?? { reason, failingTests, reviewProblems, verdictId: null };
    return {
      retry: { ...note, after: failure?.summary ?? null },
      failure: null,
      automaticRetries: automaticRetries + 1,
    };
  },
  release_refused(requirement, { attemptId, head }, { at }) {
    const {
      branch = null,
      pullRequest = null,
      stack = [],
      base = null,
    } = requirement.attempt ?? {};
    const epoch = requirement.epoch + 1;
    const attempt: Attempt = {
      ...newAttempt(requirement, attemptId, { head, branch, pullRequest }, at),
      status: "completed",
      epoch,
      stack,
      base,
      startedAt: at,
      endedAt: at,
    };
    return { attempt, attempts: attempt.number, epoch };
  },
  settled: (_, { how }) => ({ settled: how }),
  withdrawn: (requirement, { reason }, { at }) => ({
    ...stop(requirement, (each) => endedAttempt(each, { reason: "withdrawn", text: reason }, at)),
    epoch: requirement.epoch + 1,
    failure: null,
    refusedIn: null,
  }),
};

export function created(creation: Creation, at: number): Requirement {
  return {
    ...creation,
    state: "draft",
    version: 1,
    approval: null,
    budget: budgetOf(creation.envelope),
    contexts: [],
    epoch: 0,
    attempt: null,
    queued: [],
    attempts: 0,
    declaredTokens: 0,
    checkpoint: null,
    failure: null,
    refusedIn: null,
    retry: null,
    automaticRetries: 0,
    settled: null,
    createdAt: at,
    updatedAt: at,
  };
}

/** A push to a queued attempt leaves the current attempt's door as it is. */
function concernsQueue({ queued }: Requirement, event: RequirementEvent): boolean {
  return event.name === "pushed" && queued.some(({ id }) => id === event.attemptId);
}

/** The requirement after one event, or why the table does not allow it. */
export function evolve(
  requirement: Requirement,
  event: RequirementEvent,
  stamp: Stamp,
): Requirement | Refusal {
  const before = requirement.state;
  const illegal = illegalMove(before, event.name);
  if (illegal) return illegal;

  const reduce = reducers[event.name] as Reducer<EventName>;
  const state = concernsQueue(requirement, event) ? before : stateAfter(before, event.name);
  return { ...requirement, ...reduce(requirement, event, stamp), state, updatedAt: stamp.at };
}
