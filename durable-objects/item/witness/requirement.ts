import type { ChecksNews } from "../../../core/forges/commit.ts";
import type { WitnessCommands } from "../../../core/witness/commands.ts";
import {
  initialWitnessState,
  type PullRequestNews,
  type WitnessState,
} from "../../../core/witness/state.ts";
import type { RequirementChange, RequirementPart } from "../ledger/part.ts";
import { allowPullRequest, dropOwnArrival, finishArrived, takeNews } from "./arrivals.ts";
import { markDoor, recordManualReview, type WitnessTurn } from "./door.ts";
import { promptGate } from "./gate.ts";
import { reportLook } from "./looks.ts";
import { advanceRelease, promptRelease, releaseCommands, releaseDueAt } from "./release.ts";
import { giveVerdict } from "./verdict.ts";
import { advanceWatch, followPullRequest, promptLook, startWatch } from "./watch.ts";

async function onChange(turn: WitnessTurn, { event, before }: RequirementChange): Promise<void> {
  if (before.state === "validating" && turn.requirement.state !== "validating")
    markDoor(turn, null);
  const head = turn.requirement.attempt?.head;
  if (before.state !== turn.requirement.state || before.attempt?.head !== head) {
    await promptGate(turn, head);
  }
  if (event.name === "attempt_started") return finishArrived(turn);
  if (event.name === "finished") await dropOwnArrival(turn);

  const { state, attempt } = turn.requirement;
  const { watch } = turn.state;
  if (state !== "implemented" && state !== "validating") {
    turn.state.watch = null;
  } else if (watch?.attemptId !== attempt?.id || watch?.head !== attempt?.head) {
    await startWatch(turn);
  } else if (event.name === "pull_request_joined" || event.name === "pushed") {
    if (attempt?.pullRequest) followPullRequest(turn, attempt.pullRequest);
    promptLook(turn);
  }
}

/** The witness's share of a requirement: its pull requests, evidence, door, verdict and release. */
export const requirementWitness: RequirementPart<WitnessState, WitnessCommands> = {
  initial: initialWitnessState,
  onChange,
  findings: (turn) => turn.state.findings,

  commands: {
    reportLook,
    allowPullRequest,
    recordManualReview,
    giveVerdict,
    ...releaseCommands,
    async reportReleaseSight(turn, sight) {
      const before = turn.state.release?.head;
      await releaseCommands.reportReleaseSight(turn, sight);
      if (turn.state.release?.head !== before) await promptGate(turn, turn.state.release?.head);
      return null;
    },
    lookAgain(turn) {
      promptLook(turn);
      promptRelease(turn);
      return null;
    },
  },

  async onEvent(turn, { name, data }) {
    const checked = name === "checks" && (data as ChecksNews).commit === turn.state.watch?.head;
    if (checked || name === "review_sealed") promptLook(turn);
    if (name === "pull_request_news") await takeNews(turn, data as PullRequestNews);
  },

  dueAt({ watch, release }) {
    const dueAt = Math.min(watch?.poll.dueAt ?? Infinity, releaseDueAt(release));
    return dueAt === Infinity ? null : dueAt;
  },

  async advance(turn) {
    const { watch, release } = turn.state;
    if (watch && (watch.poll.dueAt ?? Infinity) <= turn.now) await advanceWatch(turn, watch);
    if (release && releaseDueAt(release) <= turn.now) advanceRelease(turn, release);
  },
};
