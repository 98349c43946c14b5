import { isRefusal, type Refusal, refuse } from "../../platform/api/refusal.ts";
import { stateInWords } from "../../platform/glossary.ts";
import { ledgerLimits } from "../../platform/limits.ts";
import type { Base } from "../attempts/attempt.ts";
import { dagOf } from "../packets/dag.ts";
import { askBytesOf, mandatoryBytesOf, overBudget } from "../packets/packet.ts";
import type { Demand, Reason } from "../runners.ts";
import { defaultEnvelope } from "./envelope.ts";
import type { Requirement } from "./requirement.ts";
import { referenceOf } from "./words.ts";

/** What the default budget leaves for context, however long the words are. */
const leastRoomBytes = 4000;

/** The default grows with the words. Any other figure was chosen, and holds. */
export function packetBudgetOf(requirement: Requirement): number {
  const { packetBytes } = requirement.budget;
  if (packetBytes !== defaultEnvelope.packetBytes) return packetBytes;

  const grown = Math.max(packetBytes, askBytesOf(requirement) + leastRoomBytes);
  return Math.min(grown, ledgerLimits.packetBytes);
}

/** Why a draft's words cannot be frozen. A cycle among requirements is looked for in the records. */
export function unfitToApprove(requirement: Requirement): Refusal | null {
  const { words } = requirement;
  // Only a draft that an earlier release stored can have none.
  if (words.scopeKeys.length === 0) {
    const detail = "This draft has no scope key. Edit it: `repo` is the whole repository.";
    return refuse("unprocessable", "scope_key_missing", detail);
  }
  if (words.criteria.length === 0) {
    return refuse("unprocessable", "criterion_missing", "Approval needs an acceptance criterion.");
  }
  const tooLarge = overBudget(askBytesOf(requirement), packetBudgetOf(requirement));
  const steps = tooLarge ?? dagOf(words);
  return isRefusal(steps) ? steps : null;
}

export function demandOf(requirement: Requirement): Demand {
  const { words, budget } = requirement;
  const mandatoryBytes = mandatoryBytesOf(requirement);
  return { kind: words.kind, spendUsd: budget.spendUsd, mandatoryBytes };
}

/** What keeps a requirement from every runner, whatever else is going on in its project. */
export function ownObstacles(requirement: Requirement): Reason[] {
  const { state, budget, declaredTokens, queued } = requirement;
  if (state !== "approved") {
    return [
      {
        code: "not_approved",
        detail: `It is ${stateInWords(state)}, and only approved work is handed out.`,
      },
    ];
  }

  const tooLarge = overBudget(askBytesOf(requirement), packetBudgetOf(requirement));
  const reasons: (Reason | false | null | undefined)[] = [
    declaredTokens >= budget.tokens && {
      code: "token_budget_spent",
      detail: `Its attempts declared ${declaredTokens} tokens of ${budget.tokens}. Raise the budget.`,
    },
    tooLarge && { code: tooLarge.code, detail: tooLarge.detail },
    queued[0] && {
      code: "pull_request_queued",
      detail: `Pull request ${queued[0].pullRequest} is queued as its next attempt.`,
    },
  ];
  return reasons.filter((reason) => !!reason);
}

export interface Footing {
  unmet: Reason[];
  stack: string[];
  base: Base | null;
}

function whyUnmet({ number, state }: Requirement, stall: string | null | undefined): string {
  const needs = `It needs ${referenceOf(number)}, which is ${stateInWords(state)}`;
  if (state === "verified") return `${needs} and not yet merged.${stall ? ` ${stall}` : ""}`;
  if (state !== "not_done") return `${needs}.`;
  return `${needs}: a judge accepted that it is infeasible. Edit that ask, or drop the dependency.`;
}

/**
 * Whether the dependencies let an attempt start, and the unmerged work that it would stand on.
 * `stalls` says, by a dependency's id, what has stopped its release.
 */
export function footingOf(
  { envelope }: Requirement,
  dependencies: Requirement[],
  stalls = new Map<string, string | null>(),
): Footing {
  const unsettled = dependencies.filter(({ settled }) => settled === null);
  const beneath = unsettled.filter(
    ({ state }) => envelope.stacking && (state === "validating" || state === "verified"),
  );
  const unmet = unsettled
    .filter((dependency) => !beneath.includes(dependency))
    .map((dependency) => ({
      code: "dependency_unmet",
      detail: whyUnmet(dependency, stalls.get(dependency.id)),
    }));

  const deeper = new Set(beneath.flatMap(({ attempt }) => attempt?.stack ?? []));
  const [top, ...others] = beneath
    .filter(({ id }) => !deeper.has(id))
    .toSorted((a, b) => a.number - b.number)
    .flatMap(({ attempt }) =>
      attempt?.head ? { head: attempt.head, branch: attempt.branch } : [],
    );
  // A merged dependency may have merged after the base was branched.
  const merged = dependencies.flatMap(({ settled, attempt }) => (settled && attempt?.head) || []);
  const merge = [...others.map(({ head }) => head), ...merged.sort()];
  const stack = [...new Set([...deeper, ...beneath.map(({ id }) => id)])].sort();
  return { unmet, stack, base: top ? { ...top, merge } : null };
}
