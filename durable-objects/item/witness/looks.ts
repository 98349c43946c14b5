import { type WorkRecord, workAddress } from "../../../core/forges/record.ts";
import type { Attempt } from "../../../core/ledger/attempts/attempt.ts";
import type { Findings } from "../../../core/ledger/requirements/requirement.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import type { ReviewRequest } from "../../../core/review/intake/state.ts";
import { reportsInfeasible } from "../../../core/witness/door/claims.ts";
import { composeDossier } from "../../../core/witness/door/dossier.ts";
import { settle } from "../../../core/witness/door/settling.ts";
import { type Look, type LookOrder, methodPractice } from "../../../core/witness/look.ts";
import { answered } from "../../../core/witness/polling.ts";
import type { Watch } from "../../../core/witness/state.ts";
import {
  loadDossier,
  openDoor,
  projectOf,
  publishOpenDoor,
  storeDossier,
  type WitnessStep,
} from "./door.ts";
import { promptGate } from "./gate.ts";

/** Webhooks prompt most looks. These are for the ones that never come. */
const longestPauseMs = 60_000;
/** How long a forge may go on showing the head from before a push. */
const forgeLagMs = 20_000;
const findingsKept = 30;
const letterBodyCharacters = 20_000;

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

function requestMethodReview(step: WitnessStep, watch: Watch, record: WorkRecord): void {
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
  step.tell(workAddress(step.item, "pull_request", record.number), { id, name: "requested", data });
}

export function closePullRequest(step: WitnessStep): Promise<unknown> {
  const summary = "The pull request was closed.";
  return step.apply({ name: "blocked", category: "pull_request_closed", summary });
}

/** The forge has the last word on the head, whatever the attempt said. True if the look is of no use. */
async function followForge(
  step: WitnessStep,
  watch: Watch,
  record: WorkRecord | null,
): Promise<boolean> {
  if (record?.state === "closed") await closePullRequest(step);
  else if (!record?.head || record.head === watch.head) return false;
  else if (record.head === watch.formerHead && step.now < watch.startedAt + forgeLagMs) {
    watch.poll = answered(watch.poll, step.now, { longestPauseMs });
  } else await step.apply({ name: "pushed", head: record.head });
  return true;
}

function answers(order: LookOrder, { attemptId, head, startedAt, poll }: Watch): boolean {
  const sameWatch =
    order.attemptId === attemptId && order.head === head && order.startedAt === startedAt;
  return sameWatch && poll.awaited && order.number === poll.number;
}

/** True if red CI sent the requirement back to the runners. The ledger counts the retries. */
async function retryOnRed(step: WitnessStep, attempt: Attempt, look: Look): Promise<boolean> {
  // A runner cannot push to a fork, and an honest "infeasible" is for a judge.
  if (look.pullRequest?.fork || reportsInfeasible(attempt)) return false;
  const { findings } = step.state;
  return !(await step.apply({ name: "retried_automatically", reason: "CI failed.", ...findings }));
}

export async function reportLook(
  step: WitnessStep,
  order: LookOrder & { look: Look },
): Promise<null> {
  const { requirement, state, now } = step;
  const { watch } = state;
  const { attempt } = requirement;
  const { look } = order;
  if (!watch || !attempt || !answers(order, watch)) return null;
  if (await followForge(step, watch, look.pullRequest)) return null;

  const open = requirement.state === "validating";
  if (look.interrupted && open && look.uploads === watch.uploads) {
    // An outage must not take evidence away from a door that is already open.
    watch.poll = answered(watch.poll, now, { longestPauseMs: longestPauseMs * 10 });
    return null;
  }

  const earlier = await loadDossier(step);
  const { opensAt, missing, redAt } = settle(look, requirement.envelope.evidence, watch);
  const dossier = composeDossier(attempt, look, missing, earlier?.evidence ?? [], now);
  storeDossier(step, dossier, earlier?.evidence);
  Object.assign(watch, {
    uploads: look.uploads,
    patch: look.patch,
    forgeUpdatedAt: look.pullRequest?.updatedAt ?? null,
  });
  state.findings = findingsOf(look);
  if (look.pullRequest) requestMethodReview(step, watch, look.pullRequest);

  const settled = opensAt <= now && !(watch.poll.outdated && now < watch.deadlineAt);
  const again = { longestPauseMs, notAfter: open || settled ? undefined : opensAt };
  watch.poll = answered(watch.poll, now, (open || settled) && !look.interrupted ? null : again);

  if (open) {
    if (dossier.digest === earlier?.digest) return null;
    publishOpenDoor(step, await projectOf(step), dossier);
    await promptGate(step, watch.head);
    return null;
  }
  const retried = redAt <= now && (await retryOnRed(step, attempt, look));
  if (settled && !retried) await openDoor(step, await projectOf(step), dossier);
  return null;
}
