import { projectCreation } from "../../../adapters/ledger/projection.ts";
import { dependencyCycle, takeNumber } from "../../../adapters/ledger/requirements.ts";
import { storeAuditEvent } from "../../../adapters/platform/workspaces.ts";
import { revised } from "../../../core/ledger/requirements/ask.ts";
import type { RequirementCommands } from "../../../core/ledger/requirements/commands.ts";
import type { Budget } from "../../../core/ledger/requirements/envelope.ts";
import type { RequirementEvent } from "../../../core/ledger/requirements/events.ts";
import { created } from "../../../core/ledger/requirements/machine.ts";
import { unfitToApprove } from "../../../core/ledger/requirements/readiness.ts";
import { withoutOwner } from "../../../core/ledger/requirements/replay.ts";
import { illegalMove } from "../../../core/ledger/requirements/transitions.ts";
import { type RequirementView, viewRequirement } from "../../../core/ledger/requirements/views.ts";
import { frozenDigest, referenceOf, revisionOf } from "../../../core/ledger/requirements/words.ts";
import type { Actor } from "../../../core/platform/access.ts";
import { notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { digestOf } from "../../../core/platform/digest.ts";
import type { CommandInput } from "../../../core/platform/item.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import type { Step } from "../platform/kind.ts";
import { eraseReasons } from "./erasure.ts";
import {
  describeRequirement,
  type LedgerState,
  placeOf,
  type RequirementPart,
  type RequirementStep,
} from "./step.ts";

export async function create(
  step: Step<LedgerState>,
  { by, ...asked }: CommandInput<RequirementCommands["create"]>,
): Promise<RequirementView> {
  if (step.state.requirement) return viewRequirement(step.state.requirement);

  const { workspaceId, projectId, key: id } = step.item;
  if (!projectId) throw new Error("a requirement belongs to a project");
  const number = await takeNumber(step.db, workspaceId, projectId);
  const creation = { ...asked, id, projectId, number, authorId: by.id };
  const requirement = created(creation, step.now);

  step.state.requirement = requirement;
  step.log("created", withoutOwner(creation), by);
  step.write(...projectCreation(placeOf(step), requirement));
  describeRequirement(step, requirement);
  return viewRequirement(requirement);
}

async function move(
  step: RequirementStep<unknown>,
  events: RequirementEvent[],
  by: Actor,
): Promise<RequirementView | Refusal> {
  for (const event of events) {
    const refusal = await step.apply(event, by);
    if (refusal) return refusal;
  }
  return viewRequirement(step.requirement);
}

async function unfit({ db, requirement }: RequirementStep<unknown>): Promise<Refusal | null> {
  const own = illegalMove(requirement.state, "approved") ?? unfitToApprove(requirement);
  const cycle = own ? null : await dependencyCycle(db, requirement);
  if (!cycle) return own;
  const detail = `Requirements depend on each other: ${cycle.join(" → ")}.`;
  return refuse("unprocessable", "dependency_cycle", detail, { cycle });
}

function notARaise(current: Budget, budget: Budget): Refusal | null {
  const caps = Object.keys(current) as (keyof Budget)[];
  const lowered = caps.find((cap) => budget[cap] < current[cap]);
  if (!lowered && caps.some((cap) => budget[cap] > current[cap])) return null;

  const detail = lowered
    ? `${lowered}: this is lower than it is now. To lower it, edit the requirement.`
    : "Give at least one cap that is higher than it is now.";
  return refuse("unprocessable", "not_a_raise", detail, { budget: current });
}

type AskCommands = RequirementPart<unknown, Omit<RequirementCommands, "create">>["commands"];

export const askCommands: AskCommands = {
  revise(step, { changes, ifRevision, by }) {
    const current = step.requirement;
    const revision = revisionOf(current);
    if (ifRevision !== undefined && ifRevision !== revision) {
      const detail = "Someone changed this requirement after you read it.";
      return refuse("conflict", "requirement_changed", detail, { revision });
    }

    const { words, envelope, filing } = revised(current, changes);
    const events: RequirementEvent[] = [];
    if (frozenDigest({ words, envelope }) !== frozenDigest(current)) {
      events.push({ name: "revised", words, envelope });
    }
    if (digestOf(filing) !== digestOf(current.filing)) events.push({ name: "refiled", filing });
    return move(step, events, by);
  },

  async approve(step, { digest: seen, by }) {
    const digest = frozenDigest(step.requirement);
    if (seen !== undefined && seen !== digest) {
      const detail = "The words or the envelope have changed since you read them.";
      return refuse("conflict", "words_changed", detail, { digest });
    }
    return (await unfit(step)) ?? move(step, [{ name: "approved", digest }], by);
  },

  raiseBudget(step, { caps, reason, by }) {
    const { id, state, budget: before } = step.requirement;
    const budget = { ...before, ...caps };
    const refusal = illegalMove(state, "budget_raised") ?? notARaise(before, budget);
    if (refusal) return refusal;

    const act = {
      name: "requirement.budget_raised",
      subject: id,
      actor: by,
      data: { reference: referenceOf(step.requirement.number), before, budget },
    };
    const { workspaceId } = step.item;
    step.write(storeAuditEvent(step.db, { ...act, workspaceId, createdAt: step.now }));
    return move(step, [{ name: "budget_raised", budget, reason }], by);
  },

  attachContext(step, { context, by }) {
    const others = step.requirement.contexts.filter(({ digest }) => digest !== context.digest);
    if (others.length >= ledgerLimits.contexts) {
      const detail = `A requirement holds at most ${ledgerLimits.contexts} pieces of context.`;
      return refuse("unprocessable", "too_much_context", detail);
    }
    return move(step, [{ name: "context_attached", context }], by);
  },

  removeContext(step, { digest, by }) {
    const attached = step.requirement.contexts.some((each) => each.digest === digest);
    return attached
      ? move(step, [{ name: "context_removed", digest }], by)
      : notFound("context", digest);
  },

  retry: (step, { reason, by }) =>
    move(step, [{ name: "retried", reason, ...step.findings() }], by),

  withdraw: (step, { reason, by }) => move(step, [{ name: "withdrawn", reason }], by),

  eraseOwner: (step) => step.apply({ name: "owner_erased" }),
  eraseReasons,
};
