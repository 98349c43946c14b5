import type { Attempt } from "../../../core/ledger/attempts/attempt.ts";
import type { Actor } from "../../../core/platform/access.ts";
import { notFound, type Refusal } from "../../../core/platform/api/refusal.ts";
import { witnessLimits } from "../../../core/platform/limits.ts";
import {
  type KnownPullRequest,
  type PullRequestNews,
  waitsForAllowance,
} from "../../../core/witness/state.ts";
import type { WitnessStep } from "./door.ts";
import { closePullRequest } from "./looks.ts";
import { promptRelease } from "./release.ts";
import { promptLook } from "./watch.ts";

function belongsTo(
  attempt: Attempt | null,
  { number, headRef, fork }: PullRequestNews,
): attempt is Attempt {
  if (!attempt) return false;
  if (attempt.pullRequest !== null) return attempt.pullRequest === number;
  return !fork && headRef !== null && attempt.branch === headRef;
}

async function arrive(
  step: WitnessStep,
  known: KnownPullRequest,
  by?: Actor,
): Promise<Refusal | null> {
  if (known.state !== "open" || waitsForAllowance(known)) return null;

  const branch = known.fork ? null : known.headRef;
  const arrived = await step.arrive({ pullRequest: known.number, head: known.head, branch }, by);
  return "refused" in arrived ? arrived : null;
}

/** A pull request that arrived alone is finished once it is no longer a draft. */
export async function finishArrived(step: WitnessStep): Promise<void> {
  const { attempt, state } = step.requirement;
  if (state !== "building" || attempt?.origin !== "pull_request") return;

  const known = step.state.pullRequests.find(({ number }) => number === attempt.pullRequest);
  if (known?.state === "closed") await closePullRequest(step);
  else if (known && !known.draft)
    await step.apply({ name: "finished", claims: [], head: known.head });
}

async function followCurrent(
  step: WitnessStep,
  attempt: Attempt,
  known: KnownPullRequest,
): Promise<void> {
  const { state } = step.requirement;
  const moved = known.head !== null && known.head !== attempt.head;
  if (attempt.pullRequest === null)
    await step.apply({ name: "pull_request_joined", pullRequest: known.number });

  if (state === "verified") return promptRelease(step);
  if (state === "building") return finishArrived(step);

  if (state === "implemented" || state === "validating") {
    const lagging = state === "implemented" && known.head === step.state.watch?.formerHead;
    if (known.state === "closed") await closePullRequest(step);
    else if (moved && known.head && !lagging)
      await step.apply({ name: "pushed", head: known.head });
    else promptLook(step);
    return;
  }

  // The attempt is over. New work on its pull request is a new one; a runner's half-done push is not.
  const reopened = step.requirement.failure?.category === "pull_request_closed";
  const fresh =
    attempt.status === "completed" ? moved || reopened : attempt.origin === "pull_request";
  if (fresh) await arrive(step, { ...known, allowed: true });
}

async function follow(
  step: WitnessStep,
  known: KnownPullRequest,
  by?: Actor,
): Promise<Refusal | null> {
  const { attempt, queued } = step.requirement;
  const waiting = queued.find(({ pullRequest }) => pullRequest === known.number);

  if (waiting && (known.state === "closed" || !known.names)) {
    const reason = known.names
      ? "Its pull request was closed."
      : "Its pull request no longer names the requirement.";
    await step.apply({ name: "attempt_dropped", attemptId: waiting.id, reason });
  } else if (waiting) {
    if (known.head && known.head !== waiting.head)
      await step.apply({ name: "pushed", head: known.head, attemptId: waiting.id });
  } else if (belongsTo(attempt, known)) {
    await followCurrent(step, attempt, known);
  } else if (known.names) {
    return arrive(step, known, by);
  }
  return null;
}

/** Strangers and closed pull requests are forgotten first, so that neither can crowd out an attempt. */
function remember(known: KnownPullRequest[], newest: KnownPullRequest): KnownPullRequest[] {
  const others = known.filter(({ number }) => number !== newest.number);
  if (others.length >= witnessLimits.pullRequestsPerRequirement) {
    const idle = others.findIndex((each) => each.state !== "open" || waitsForAllowance(each));
    others.splice(Math.max(idle, 0), 1);
  }
  return [...others, newest];
}

export async function takeNews(step: WitnessStep, news: PullRequestNews): Promise<void> {
  const { state } = step;
  const before = state.pullRequests.find(({ number }) => number === news.number);
  if (before && before.sequence >= news.sequence) return;

  const known = { ...news, allowed: before?.allowed ?? false };
  state.pullRequests = remember(state.pullRequests, known);
  const refusal = await follow(step, known);
  if (refusal) step.log("arrival_refused", { pullRequest: news.number, code: refusal.code });
}

export async function allowPullRequest(
  step: WitnessStep,
  { number, by }: { number: number; by: Actor },
): Promise<null | Refusal> {
  const known = step.state.pullRequests.find((each) => each.number === number && each.names);
  if (!known) return notFound("pull request", String(number));
  if (!waitsForAllowance(known)) return null;

  known.allowed = true;
  step.log("pull_request_allowed", { pullRequest: number }, by);
  return follow(step, known, by);
}

/** A runner's pull request can be heard of before the runner says that it is its own. */
export async function dropOwnArrival(step: WitnessStep): Promise<void> {
  const { attempt, queued } = step.requirement;
  const same = (other: Attempt): boolean =>
    attempt?.pullRequest === null
      ? other.head === attempt.head
      : other.pullRequest === attempt?.pullRequest;
  const twin = queued.find(same);
  if (!twin || twin.pullRequest === null) return;

  await step.apply({
    name: "attempt_dropped",
    attemptId: twin.id,
    reason: "It joined the attempt that made it.",
  });
  if (attempt?.pullRequest === null)
    await step.apply({ name: "pull_request_joined", pullRequest: twin.pullRequest });
}
