import { requirementIdNamedBy } from "../../../adapters/witness/doors.ts";
import { type CheckChange, commitAddress } from "../../../core/forges/commit.ts";
import { requirementAddress } from "../../../core/ledger/requirements/requirement.ts";
import { derivedId, digestOf } from "../../../core/platform/digest.ts";
import { requirementNamedBy } from "../../../core/witness/naming.ts";
import type { PullRequestNews } from "../../../core/witness/state.ts";
import type { PartStep, WorkPart } from "../review/intake/step.ts";
import { askGate } from "./gate.ts";

interface PullRequestWitness {
  /** The requirement that the description names, and the digest of the text that was read for it. */
  named: string | null;
  read: string | null;
  /** Requirements that have, or had, an interest in this pull request. */
  told: string[];
  /** The digest of what they were last told. */
  standing: string | null;
  sequence: number;
  /** The gate is asked once for all the events of a step. */
  gateDue?: boolean;
}

const requirementsTold = 5;

function follow(state: PullRequestWitness, requirementId: string): void {
  if (state.told.includes(requirementId)) return;
  state.told = [...state.told, requirementId].slice(-requirementsTold);
}

function tellRequirements(
  step: PartStep<PullRequestWitness>,
  name: string,
  data: (id: string) => unknown,
): void {
  const { state, item } = step;
  state.sequence += 1;
  for (const id of state.told) {
    const event = { id: derivedId("new", item.id, state.sequence), name, data: data(id) };
    step.tell(requirementAddress({ ...item, id }), event);
  }
}

/** Tells a requirement what becomes of the pull requests that name it or that its attempts opened. */
export const pullRequestWitness: WorkPart<PullRequestWitness> = {
  initial: () => ({ named: null, read: null, told: [], standing: null, sequence: 0 }),
  commands: {},

  async onEvent(step, event) {
    const { record, item } = step;
    if (item.kind !== "pull_request" || item.projectId === null) return;
    if (event.name === "followed")
      follow(step.state, (event.data as { requirementId: string }).requirementId);
    if (!record || record.number === null) return;

    const { state } = step;
    state.gateDue ||= event.name === "followed" || "record" in Object(event.data);
    const read = digestOf([record.title, record.body]);
    if (read !== state.read) {
      state.named = await requirementIdNamedBy(step.db, item.projectId, record);
      // The requirement that it names may be written later.
      state.read = state.named || !requirementNamedBy(record) ? read : null;
      if (state.named) follow(state, state.named);
    }
    if (state.told.length === 0) return;

    const { number, state: openness, draft, trusted, head, headRef, fork, url, baseRef } = record;
    const news = { number, state: openness, draft, trusted, head, headRef, fork, url };
    const standing = digestOf([news, baseRef, state.named]);
    const changed = standing !== state.standing;
    state.standing = standing;
    // A new follower asks the forge itself, and what is held here may be older than what it knows.
    if (!changed || event.name === "followed") return;

    tellRequirements(
      step,
      "pull_request_news",
      (id): PullRequestNews => ({ ...news, names: id === state.named, sequence: state.sequence }),
    );
  },

  dueAt: ({ gateDue }) => (gateDue ? 0 : null),

  async advance(step) {
    const { state } = step;
    state.gateDue = false;
    await askGate(step, state.told, ++state.sequence);
  },

  onSeal(step, { review, record }) {
    const { item } = step;
    if (
      item.kind === "commit_range" &&
      item.key === `${item.projectId}/supplied:${record.head}` &&
      record.head
    ) {
      const data: CheckChange = { name: "review", finished: true };
      step.tell(commitAddress(item, record.head), { id: review.id, name: "check_changed", data });
    }
    if (step.state.told.length > 0) tellRequirements(step, "review_sealed", () => null);
    return false;
  },
};
