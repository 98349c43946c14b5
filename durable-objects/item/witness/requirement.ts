import type { ChecksNews } from "../../../core/forges/commit.ts";
import type { WitnessCommands } from "../../../core/witness/commands.ts";
import {
  initialWitnessState,
  type PullRequestNews,
  type WitnessState,
} from "../../../core/witness/state.ts";
import type { RequirementChange, RequirementPart } from "../ledger/step.ts";
import { earliest, isDue } from "../platform/deadlines.ts";
import { allowPullRequest, dropOwnArrival, finishArrived, takeNews } from "./arrivals.ts";
import { markDoor, recordManualReview, type WitnessStep } from "./door.ts";
import { promptGate } from "./gate.ts";
import { reportLook } from "./looks.ts";
import { advanceRelease, promptRelease, releaseCommands, releaseDueAt } from "./release.ts";
import { giveVerdict } from "./verdict.ts";
import { advanceWatch, followPullRequest, promptLook, startWatch } from "./watch.ts";

async function onChange(step: WitnessStep, { event, before }: RequirementChange): Promise<void> {
  if (before.state === "validating" && step.requirement.state !== "validating")
    markDoor(step, null);
  const head = step.requirement.attempt?.head;
  if (before.state !== step.requirement.state || before.attempt?.head !== head) {
    await promptGate(step, head);
  }
  if (event.name === "attempt_started") return finishArrived(step);
  if (event.name === "finished") await dropOwnArrival(step);

  const { state, attempt } = step.requirement;
  const { watch } = step.state;
  if (state !== "implemented" && state !== "validating") {
    step.state.watch = null;
  } else if (watch?.attemptId !== attempt?.id || watch?.head !== attempt?.head) {
    await startWatch(step);
  } else if (event.name === "pull_request_joined" || event.name === "pushed") {
    if (attempt?.pullRequest) followPullRequest(step, attempt.pullRequest);
    promptLook(step);
  }
}

/** The witness's share of a requirement: its pull requests, evidence, door, verdict and release. */
export const requirementWitness: RequirementPart<WitnessState, WitnessCommands> = {
  initial: initialWitnessState,
  onChange,
  findings: (state) => state.findings,

  commands: {
    reportLook,
    allowPullRequest,
    recordManualReview,
    giveVerdict,
    ...releaseCommands,
    async reportReleaseSight(step, sight) {
      const before = step.state.release?.head;
      await releaseCommands.reportReleaseSight(step, sight);
      if (step.state.release?.head !== before) await promptGate(step, step.state.release?.head);
      return null;
    },
    lookAgain(step) {
      promptLook(step);
      promptRelease(step);
      return null;
    },
  },

  async onEvent(step, { name, data }) {
    const checked = name === "checks" && (data as ChecksNews).commit === step.state.watch?.head;
    if (checked || name === "review_sealed") promptLook(step);
    if (name === "pull_request_news") await takeNews(step, data as PullRequestNews);
  },

  dueAt: ({ watch, release }) => earliest(watch?.poll.dueAt, releaseDueAt(release)),

  async advance(step) {
    const { watch, release } = step.state;
    if (watch && isDue(watch.poll.dueAt, step.now)) await advanceWatch(step, watch);
    if (release && isDue(releaseDueAt(release), step.now)) advanceRelease(step, release);
  },
};
