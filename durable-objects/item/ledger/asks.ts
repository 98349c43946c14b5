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
import { frozenDigest } from "../../../core/ledger/requirements/words.ts";
import type { Actor } from "../../../core/platform/access.ts";
import { notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import { digestOf } from "../../../core/platform/digest.ts";
import type { CommandInput } from "../../../core/platform/item.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import type { Turn } from "../platform/kind.ts";
import { eraseReasons } from "./erasure.ts";
import { describeRequirement, type LedgerState, placeOf } from "./ledger.ts";
import type { RequirementPart, RequirementTurn } from "./part.ts";

export async function create(
  turn: Turn<LedgerState>,
  { by, ...asked }: CommandInput<RequirementCommands["create"]>,
): Promise<RequirementView> {
  if (turn.state.requirement) return viewRequirement(turn.state.requirement);

  const { workspaceId, projectId, key: id } = turn.item;
  if (!projectId) throw new Error("a requirement belongs to a project");
  const number = await takeNumber(turn.db, workspaceId, projectId);
  const creation = { ...asked, id, projectId, number, authorId: by.id };
  const requirement = created(creation, turn.now);

  turn.state.requirement = requirement;
  turn.log("created", withoutOwner(creation), by);
  turn.write(...projectCreation(placeOf(turn), requirement));
  describeRequirement(turn, requirement);
  return viewRequirement(requirement);
}

async function move(
  turn: RequirementTurn<unknown>,
  events: RequirementEvent[],
  by: Actor,
): Promise<RequirementView | Refusal> {
  for (const event of events) {
    const refusal = await turn.apply(event, by);
    if (refusal) return refusal;
  }
  return viewRequirement(turn.requirement);
}

async function unfit({ db, requirement }: RequirementTurn<unknown>): Promise<Refusal | null> {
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
    ? `${lowered} is ${current[lowered]}, and can only be raised. To lower it, revise the envelope.`
    : "Give at least one cap that is higher than it is now.";
  return refuse("unprocessable", "not_a_raise", detail, { budget: current });
}

type AskCommands = RequirementPart<unknown, Omit<RequirementCommands, "create">>["commands"];

export function askCommands(part: Pick<RequirementPart<unknown>, "findings">): AskCommands {
  return {
    revise(turn, { changes, by }) {
      const current = turn.requirement;
      const { words, envelope, filing } = revised(current, changes);
      const events: RequirementEvent[] = [];
      if (frozenDigest({ words, envelope }) !== frozenDigest(current)) {
        events.push({ name: "revised", words, envelope });
      }
      if (digestOf(filing) !== digestOf(current.filing)) events.push({ name: "refiled", filing });
      return move(turn, events, by);
    },

    async approve(turn, { digest: seen, by }) {
      const digest = frozenDigest(turn.requirement);
      if (seen !== undefined && seen !== digest) {
        const detail = "The words or the envelope have changed since you read them.";
        return refuse("conflict", "words_changed", detail, { digest });
      }
      return (await unfit(turn)) ?? move(turn, [{ name: "approved", digest }], by);
    },

    raiseBudget(turn, { caps, reason, by }) {
      const { id, state, budget: before } = turn.requirement;
      const budget = { ...before, ...caps };
      const refusal = illegalMove(state, "budget_raised") ?? notARaise(before, budget);
      if (refusal) return refusal;

      const act = {
        name: "requirement.budget_raised",
        subject: id,
        actor: by,
        data: { before, budget },
      };
      const { workspaceId } = turn.item;
      turn.write(storeAuditEvent(turn.db, { ...act, workspaceId, createdAt: turn.now }));
      return move(turn, [{ name: "budget_raised", budget, reason }], by);
    },

    attachContext(turn, { context, by }) {
      const others = turn.requirement.contexts.filter(({ digest }) => digest !== context.digest);
      if (others.length >= ledgerLimits.contexts) {
        const detail = `A requirement holds at most ${ledgerLimits.contexts} pieces of context.`;
        return refuse("unprocessable", "too_much_context", detail);
      }
      return move(turn, [{ name: "context_attached", context }], by);
    },

    removeContext(turn, { digest, by }) {
      const attached = turn.requirement.contexts.some((each) => each.digest === digest);
      return attached
        ? move(turn, [{ name: "context_removed", digest }], by)
        : notFound("context", digest);
    },

    async retry(turn, { reason, by }) {
      const findings = (await part.findings?.(turn)) ?? { failingTests: [], reviewProblems: [] };
      return move(turn, [{ name: "retried", reason, ...findings }], by);
    },

    withdraw: (turn, { reason, by }) => move(turn, [{ name: "withdrawn", reason }], by),

    eraseOwner: (turn) => turn.apply({ name: "owner_erased" }),
    eraseReasons,
  };
}
