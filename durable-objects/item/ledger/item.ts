import type { BaseFell, ClaimCommands } from "../../../core/ledger/requirements/commands.ts";
import { notFound } from "../../../core/platform/api/refusal.ts";
import type { ItemKind, Step } from "../platform/kind.ts";
import { askCommands, create } from "./asks.ts";
import { claim } from "./claims.ts";
import { type LedgerState, requirementStep } from "./ledger.ts";
import type { RequirementPart, RequirementStep } from "./part.ts";
import { queueDueAt, startQueued } from "./queue.ts";
import { expireIfDue, expiryOf, reportCommands } from "./reports.ts";
import { takeFall } from "./stacking.ts";

const claimCommands: RequirementPart<unknown, ClaimCommands>["commands"] = {
  claim,
  startQueued: (step) => startQueued(step).then(() => null),
};

type Handler<Witness> = (step: RequirementStep<Witness>, input: never) => unknown;

/** The requirement's item: the ledger's commands and deadlines, joined with its part's. */
export function requirementItem<Witness>(
  part: RequirementPart<Witness>,
): ItemKind<LedgerState<Witness>> {
  const handlers: Record<string, Handler<Witness>> = {
    ...part.commands,
    ...askCommands(part),
    ...claimCommands,
    ...reportCommands,
  };
  const commands = Object.entries(handlers).map(([name, handle]) => [
    name,
    (shell: Step<LedgerState<Witness>>, input: never) => {
      const step = requirementStep(shell, part);
      return step ? handle(step, input) : notFound("requirement", shell.item.key);
    },
  ]);

  return {
    names: ["requirement"],
    initial: () => ({ requirement: null, witness: part.initial() }),
    commands: { ...Object.fromEntries(commands), create },

    async absorb(shell, events) {
      const step = requirementStep(shell, part);
      if (!step) return;
      for (const event of events) {
        if (event.name === "base_fell") await takeFall(step, event.data as BaseFell);
        else await part.onEvent?.(step, event);
      }
    },

    dueAt({ requirement, witness }, local) {
      if (!requirement) return null;
      const own = [expiryOf(requirement, local)?.at, queueDueAt(requirement, local)];
      const moments = [...own, part.dueAt?.(witness, local)].flatMap((moment) => moment ?? []);
      return moments.length > 0 ? Math.min(...moments) : null;
    },

    async advance(shell) {
      const step = requirementStep(shell, part);
      if (!step) return;
      const isDue = (moment?: number | null): boolean => (moment ?? Infinity) <= step.now;

      await expireIfDue(step);
      if (isDue(queueDueAt(step.requirement, step.local))) await startQueued(step);
      if (isDue(part.dueAt?.(step.state, step.local))) await part.advance?.(step);
    },
  };
}
