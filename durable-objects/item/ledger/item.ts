import type { BaseFell, ClaimCommands } from "../../../core/ledger/requirements/commands.ts";
import { notFound } from "../../../core/platform/api/refusal.ts";
import type { ItemKind, Turn } from "../platform/kind.ts";
import { askCommands, create } from "./asks.ts";
import { claim } from "./claims.ts";
import { type LedgerState, requirementTurn } from "./ledger.ts";
import type { RequirementPart, RequirementTurn } from "./part.ts";
import { queueDueAt, startQueued } from "./queue.ts";
import { expireIfDue, expiryOf, reportCommands } from "./reports.ts";
import { takeFall } from "./stacking.ts";

const claimCommands: RequirementPart<unknown, ClaimCommands>["commands"] = {
  claim,
  startQueued: (turn) => startQueued(turn).then(() => null),
};

type Handler<Witness> = (turn: RequirementTurn<Witness>, input: never) => unknown;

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
    (shell: Turn<LedgerState<Witness>>, input: never) => {
      const turn = requirementTurn(shell, part);
      return turn ? handle(turn, input) : notFound("requirement", shell.item.key);
    },
  ]);

  return {
    names: ["requirement"],
    initial: () => ({ requirement: null, witness: part.initial() }),
    commands: { ...Object.fromEntries(commands), create },

    async absorb(shell, events) {
      const turn = requirementTurn(shell, part);
      if (!turn) return;
      for (const event of events) {
        if (event.name === "base_fell") await takeFall(turn, event.data as BaseFell);
        else await part.onEvent?.(turn, event);
      }
    },

    dueAt({ requirement, witness }, local) {
      if (!requirement) return null;
      const own = [expiryOf(requirement, local)?.at, queueDueAt(requirement, local)];
      const moments = [...own, part.dueAt?.(witness, local)].flatMap((moment) => moment ?? []);
      return moments.length > 0 ? Math.min(...moments) : null;
    },

    async advance(shell) {
      const turn = requirementTurn(shell, part);
      if (!turn) return;
      const isDue = (moment?: number | null): boolean => (moment ?? Infinity) <= turn.now;

      await expireIfDue(turn);
      if (isDue(queueDueAt(turn.requirement, turn.local))) await startQueued(turn);
      if (isDue(part.dueAt?.(turn.state, turn.local))) await part.advance?.(turn);
    },
  };
}
