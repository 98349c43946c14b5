import { addressOf } from "../../../adapters/platform/items.ts";
import { reviewPolicyReading } from "../../../adapters/review/practices/practices.ts";
import {
  type ChecksNews,
  type CommitSubscription,
  commitAddress,
} from "../../../core/forges/commit.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import { minuteMs } from "../../../core/platform/time.ts";
import type { Flagged } from "../../../core/review/examine/sources/findings.ts";
import { findingsKinds } from "../../../core/review/examine/sources/sources.ts";
import { type Gathered, gatherTask } from "../../../core/witness/findings.ts";
import { isDue, untilAnswered } from "../platform/deadlines.ts";
import type { PartStep, WorkPart } from "../review/intake/step.ts";

interface FindingsState {
  /** The head whose CI is followed. */
  head: string | null;
  /** The head is looked at once for all the events of a step. */
  changed?: boolean;
  /** Counts subscriptions and gatherings, whose letters and answers come in any order. */
  sequence: number;
  /** A gathering that has not been answered, and whether CI has moved since it was asked for. */
  asked: { sequence: number; sends: number; outdated: boolean } | null;
  dueAt: number | null;
  /** As the heads before this one left it, and as this one does. */
  flagged: Flagged[];
  flaggedNow: Flagged[];
}

const ask = untilAnswered(gatherTask, { firstMs: 20_000, longestMs: 30 * minuteMs });
const sendsAtMost = 20;

/** Between two gatherings, since each asks the forge for every run's artifacts. */
const burstMs = 1000;

async function follow(step: PartStep<FindingsState>): Promise<void> {
  const { db, item, record } = step;
  const head = item.kind === "pull_request" && record?.state === "open" && record.head;
  if (!head || !item.projectId || head === step.state.head) return;

  const { state } = step;
  Object.assign(state, { head, asked: null, dueAt: null, flagged: state.flaggedNow });

  const policy = reviewPolicyReading(db, item.workspaceId, item.projectId);
  const { practices } = await step.settings(policy);
  if (!practices.some(({ definition }) => findingsKinds.some((kind) => definition.reads[kind]))) {
    state.head = null;
    return;
  }
  const data: CommitSubscription = { subscriber: addressOf(item), round: ++state.sequence };
  const id = derivedId("sub", item.id, state.sequence);
  step.tell(commitAddress(item, head), { id, name: "ci_followed", data });
}

function takeNews(state: FindingsState, now: number): void {
  const { asked } = state;
  if (!asked) {
    state.dueAt ??= now;
    return;
  }

  asked.outdated = true;
  // After failures the next try may be half an hour off, and the proof may have just come.
  if (asked.sends > 1) [asked.sends, state.dueAt] = [0, now];
}

/** Follows the CI of a pull request's head, and has its proofs and SARIF read as they come. */
export const findingsPart: WorkPart<FindingsState> = {
  initial: () => ({
    head: null,
    sequence: 0,
    asked: null,
    dueAt: null,
    flagged: [],
    flaggedNow: [],
  }),
  commands: {},

  isPrompt: ({ name, data }) =>
    name === "ci_moved" ||
    (name === "reported" && Object.keys((data as Gathered).sources).length === 0),

  onEvent({ state, now }, { name, data }) {
    if ("record" in Object(data)) state.changed = true;
    if (name === "ci_moved" && (data as ChecksNews).commit === state.head) {
      takeNews(state, now);
    } else if (name === "reported" && (data as Gathered).sequence === state.asked?.sequence) {
      state.flaggedNow = (data as Gathered).flagged;
      state.dueAt = state.asked.outdated ? now + burstMs : null;
      state.asked = null;
    }
  },

  // A request may be the first that is heard of a pull request.
  async onSeal(step, { silent }) {
    if (!silent) await follow(step);
    return false;
  },

  dueAt: ({ changed, dueAt }) => (changed ? 0 : dueAt),

  async advance(step) {
    const { item, record, state } = step;
    if (state.changed) await follow(step);
    state.changed = undefined;
    if (!isDue(state.dueAt, step.now)) return;

    const { head, flagged } = state;
    state.asked ??= { sequence: ++state.sequence, sends: 0, outdated: false };
    const { sequence, sends } = state.asked;
    if (!head || record?.state !== "open" || sends >= sendsAtMost) {
      Object.assign(state, { head: null, asked: null, dueAt: null });
      return;
    }

    const payload = { item: addressOf(item), head, sequence, fork: record.fork, flagged };
    const order = { sandbox: `findings/${item.id}`, key: `${sequence}`, payload };
    state.dueAt = ask(step, order, state.asked.sends++);
  },
};
