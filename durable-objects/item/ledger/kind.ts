import { projectEvent } from "../../../adapters/ledger/projection.ts";
import type { BaseFell, ClaimCommands } from "../../../core/ledger/requirements/commands.ts";
import type { RequirementEvent } from "../../../core/ledger/requirements/events.ts";
import { evolve } from "../../../core/ledger/requirements/machine.ts";
import { withoutOwner } from "../../../core/ledger/requirements/replay.ts";
import { isVerifiedUndone } from "../../../core/ledger/requirements/requirement.ts";
import type { WakeCommands } from "../../../core/ledger/runners.ts";
import type { Actor } from "../../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal } from "../../../core/platform/api/refusal.ts";
import { earliest, isDue } from "../platform/deadlines.ts";
import type { AbsorbedEvent, CommandHandlers, ItemKind, Step } from "../platform/kind.ts";
import {
  type HostStep,
  handlersThrough,
  stepWith,
  tellParts,
  withParts,
} from "../platform/parts.ts";
import { askCommands, create } from "./asks.ts";
import { arrive, claim, queueDueAt, startQueued } from "./claims.ts";
import { followUp, precondition, takeFall } from "./consequences.ts";
import { expireIfDue, expiryOf, reportCommands } from "./reports.ts";
import {
  describeRequirement,
  type Ledger,
  type LedgerState,
  placeOf,
  type RequirementPart,
  type RequirementStep,
} from "./step.ts";

type Host = HostStep<LedgerState, Ledger, RequirementPart<unknown>>;

async function apply(host: Host, event: RequirementEvent, actor?: Actor): Promise<Refusal | null> {
  const step = ledgerStep(host);
  const before = step.requirement;
  if (event.name === "settled" && before.settled) return null;

  const after = evolve(before, event, { at: step.now, by: actor?.id ?? null });
  if (isRefusal(after)) return after;
  const refusal = await precondition(step, event);
  if (refusal) return refusal;

  const { name, ...data } = event;
  host.state.requirement = after;
  step.log(name, "filing" in data ? withoutOwner(data) : data, actor);
  step.write(...projectEvent(placeOf(step), before, after, event));
  describeRequirement(step, after);

  for (const [part, own] of host.parts) await part.onChange?.(own, { event, before });
  await followUp(step, { event, before }, after);
  return null;
}

function ledgerOf(host: Host): Ledger {
  return {
    get requirement() {
      if (!host.state.requirement) throw new Error("the requirement has not been created");
      return host.state.requirement;
    },
    apply: (event, actor) => apply(host, event, actor),
    arrive: (change, actor) => arrive(ledgerStep(host), change, actor),
    findings() {
      const found = host.parts.map(([part, { state }]) => part.findings(state));
      return {
        failingTests: found.flatMap(({ failingTests }) => failingTests),
        reviewProblems: found.flatMap(({ reviewProblems }) => reviewProblems),
      };
    },
  };
}

function ledgerStep(host: Host): RequirementStep<unknown> {
  return stepWith(host, ledgerOf(host));
}

function absent({ state, item }: Step<LedgerState>): Refusal | null {
  return state.requirement ? null : notFound("requirement", item.key);
}

const claimCommands: CommandHandlers<RequirementStep<unknown>, ClaimCommands> = {
  claim,
  startQueued: (step) => startQueued(step).then(() => null),
};

const commands = handlersThrough<Host, RequirementStep<unknown>>(
  { ...askCommands, ...claimCommands, ...reportCommands },
  (host, run) => absent(host) ?? run(ledgerStep(host)),
);

async function absorb(host: Host, events: AbsorbedEvent[]): Promise<void> {
  if (!host.state.requirement) return;
  for (const event of events) {
    if (event.name === "base_fell") await takeFall(ledgerStep(host), event.data as BaseFell);
    else await tellParts(host, event);
  }
}

async function advance(host: Host): Promise<void> {
  if (!host.state.requirement) return;
  const step = ledgerStep(host);
  if (isVerifiedUndone(step.requirement)) await step.apply({ name: "found_not_done" });
  await expireIfDue(step);
  if (isDue(queueDueAt(step.requirement, step.local), step.now)) await startQueued(step);
}

/** A requirement: the ledger's commands and deadlines, joined with those of its witness. */
export function requirementKind(witness: RequirementPart<unknown>): ItemKind<LedgerState> {
  return withParts<LedgerState, Ledger, RequirementPart<unknown>, object>(
    {
      names: ["requirement"],
      initial: () => ({ requirement: null, witness: witness.initial() }),
      holder: (state) => state,
      shown: ledgerOf,
      absent,
      commands: { ...commands, create },
      absorb,
      dueAt: ({ requirement }, local) =>
        requirement &&
        earliest(
          expiryOf(requirement, local)?.at,
          queueDueAt(requirement, local),
          isVerifiedUndone(requirement) ? 0 : null,
        ),
      advance,
    },
    { witness },
  );
}

/** A wake carries nothing. A runner that hears one asks for work, with its token, as on any poll. */
export const runnersKind: ItemKind<null, WakeCommands> = {
  names: ["runners"],
  initial: () => null,
  commands: {
    wake(step) {
      step.broadcast("wake");
      return null;
    },
  },
};
