import { type Refusal, refuse } from "../../platform/api/refusal.ts";
import { stateInWords } from "../../platform/glossary.ts";
import type { EventName } from "./events.ts";
import { type RequirementState, requirementState, stationOf } from "./requirement.ts";

interface Transition {
  /** The command that causes it. Assay causes the others. */
  move?: string;
  from: readonly RequirementState[];
  /** Without it, the state stays. */
  to?: RequirementState | Partial<Record<RequirementState, RequirementState>>;
}

const open = requirementState.exclude(["verified", "not_done", "withdrawn"]).options;
const inFlight = ["building", "implemented", "validating"] as const;

/** The one table of a requirement's life. Commands, replay and refusals all read it. */
export const transitions: Record<EventName, Transition> = {
  revised: {
    move: "revise",
    from: ["draft", "approved", "blocked", "failed", "not_done"],
    to: "draft",
  },
  refiled: { move: "refile", from: open },
  owner_erased: { from: requirementState.options },
  approved: { move: "approve", from: ["draft"], to: "approved" },
  budget_raised: { move: "raise_budget", from: ["approved", ...inFlight, "blocked", "failed"] },
  context_attached: { move: "attach_context", from: open },
  context_removed: { move: "remove_context", from: open },
  attempt_queued: { from: open },
  attempt_dropped: { from: requirementState.options },
  attempt_started: { move: "claim", from: ["approved"], to: "building" },
  lease_renewed: { move: "heartbeat", from: ["building"] },
  checkpointed: { move: "checkpoint", from: ["building"] },
  check_offered: { from: ["building"] },
  finished: { move: "finish", from: ["building"], to: "implemented" },
  handed_back: { move: "hand_back", from: ["building"], to: "approved" },
  blocked: { from: inFlight, to: "blocked" },
  pull_request_joined: { from: [...inFlight, "approved", "blocked", "failed", "verified"] },
  pushed: { from: open, to: { validating: "implemented" } },
  door_opened: { from: ["implemented"], to: "validating" },
  accepted: { move: "accept", from: ["validating"], to: "verified" },
  agreed_not_done: { from: ["validating"], to: "not_done" },
  found_not_done: { from: ["verified"], to: "not_done" },
  refused: { move: "refuse", from: ["validating"], to: "failed" },
  retried: { move: "retry", from: ["blocked", "failed"], to: "approved" },
  retried_automatically: { from: ["implemented", "blocked"], to: "approved" },
  release_refused: { from: ["verified"], to: "implemented" },
  settled: { from: ["verified"] },
  withdrawn: { move: "withdraw", from: [...open, "not_done"], to: "withdrawn" },
};

export function legalMoves(state: RequirementState): string[] {
  return Object.values(transitions).flatMap(({ move, from }) =>
    move && from.includes(state) ? move : [],
  );
}

/** The moves that are a person's to make, as in "it can be ...". */
const personsMoves: Record<string, string> = {
  revise: "edited",
  approve: "approved",
  accept: "judged",
  retry: "retried",
  withdraw: "withdrawn",
};

/** Null if the table has this step. */
export function illegalMove(state: RequirementState, name: EventName): Refusal | null {
  const { from } = transitions[name];
  if (from.includes(state)) return null;

  const moves = legalMoves(state);
  const left = new Intl.ListFormat("en-GB", { type: "disjunction" }).format(
    moves.flatMap((move) => personsMoves[move] ?? []),
  );
  const detail = `The requirement is ${stateInWords(state)}, which does not allow this.${left && ` It can be ${left}.`}`;
  const facts = { state, station: stationOf[state], legalMoves: moves };
  return refuse("conflict", "illegal_move", detail, facts);
}

export function stateAfter(state: RequirementState, name: EventName): RequirementState {
  const { to } = transitions[name];
  return (typeof to === "string" ? to : to?.[state]) ?? state;
}
