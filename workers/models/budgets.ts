import * as z from "zod";
import {
  defaultBudget,
  ensureBudget,
  type MonthlyUse,
  readBudget,
  readBudgets,
  storeBudget,
} from "../../adapters/models/records/budgets.ts";
import { modelsOf } from "../../adapters/models/records/models.ts";
import type { BudgetRow } from "../../adapters/models/tables.ts";
import type { Statement } from "../../adapters/platform/database.ts";
import { microsPerDollar, monthOf } from "../../core/models/budget.ts";
import { admins } from "../../core/platform/access.ts";
import { isRefusal, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { pageOf } from "../../core/platform/api/shapes.ts";
import { audit, type Input, operation, type Scope } from "../platform/operation.ts";
import { reachProject } from "../workspaces/reach.ts";

const caps = z.strictObject({
  monthlyTokens: z.int().min(0).nullable().describe("Input and output together. Null is no cap."),
  monthlyUsd: z.number().min(0).max(1e9).nullable(),
});
const workspaceCaps = caps.extend({ dailyReviewsPerItem: z.int().min(1).max(100_000) });
type Changes = Partial<z.infer<typeof workspaceCaps>>;

const budgetView = z
  .object({
    project: z.string().nullable().describe("Null for the whole workspace."),
    ...caps.shape,
    dailyReviewsPerItem: z.int().nullable(),
    month: z.string(),
    usedTokens: z.int().describe("This month, with what calls in flight have reserved."),
    usedUsd: z.number(),
  })
  .meta({ id: "Budget" });
export type BudgetView = z.infer<typeof budgetView>;

type Payer = { id: string; slug: string | null };
const wholeWorkspace: Payer = { id: "", slug: null };

function viewBudget(
  { now }: Scope,
  project: string | null,
  budget: BudgetRow,
  used: MonthlyUse | undefined,
): BudgetView {
  const { monthlyTokens, monthlyCostMicros, dailyReviewsPerItem } = budget;
  return {
    project,
    monthlyTokens,
    monthlyUsd: monthlyCostMicros === null ? null : monthlyCostMicros / microsPerDollar,
    dailyReviewsPerItem,
    month: monthOf(now),
    usedTokens: used?.tokens ?? 0,
    usedUsd: (used?.costMicros ?? 0) / microsPerDollar,
  };
}

/** Money cannot be counted for a model with no prices, so its calls would wait for ever. */
async function checkPriced({ db, workspace }: Scope): Promise<Refusal | null> {
  const unpriced = (await modelsOf(db, workspace.id)).filter(({ prices }) => !prices);
  if (unpriced.length === 0) return null;

  const models = unpriced.map(({ slug }) => slug);
  const detail = `Set prices (zero will do) on these models first: ${models.join(", ")}.`;
  return refuse("unprocessable", "models_unpriced", detail, { models });
}

async function changeBudget(
  context: Scope & Pick<Input<string, unknown, unknown>, "commit">,
  payer: Payer,
  changes: Changes,
): Promise<BudgetView | Refusal> {
  const { db, workspace, now, commit } = context;
  const { monthlyUsd, ...counts } = changes;
  const unpriced = typeof monthlyUsd === "number" && (await checkPriced(context));
  if (unpriced) return unpriced;

  const key = { workspaceId: workspace.id, projectId: payer.id };
  const { stored, used } = await readBudget(db, workspace.id, payer.id, now);
  const uncapped = { monthlyTokens: null, monthlyCostMicros: null, dailyReviewsPerItem: null };
  const before = stored ?? (payer.slug ? { ...key, ...uncapped } : defaultBudget(workspace.id));
  const micros = monthlyUsd && Math.round(monthlyUsd * microsPerDollar);
  const set = { ...key, ...counts, ...(micros !== undefined && { monthlyCostMicros: micros }) };

  const statements: Statement[] = [
    ensureBudget(db, workspace.id),
    storeBudget(db, set),
    audit(context, "budget.updated", payer.id || workspace.id, changes),
  ];
  return commit(statements, viewBudget(context, payer.slug, { ...before, ...set }, used));
}

export const listBudgets = operation({
  name: "listBudgets",
  method: "GET",
  path: "/budgets",
  summary: "Show the workspace's budget, then each project's, against this month's use",
  access: admins,
  reply: pageOf(budgetView),
  async run(context) {
    const { db, workspace, now } = context;
    const { stored, used } = await readBudgets(db, workspace.id, now);

    const own = stored.find(({ budget }) => budget.projectId === wholeWorkspace.id);
    const capped = stored.filter(
      ({ budget, slug }) => slug && (budget.monthlyTokens ?? budget.monthlyCostMicros) !== null,
    );
    const data = [own ?? { budget: defaultBudget(workspace.id), slug: null }, ...capped].map(
      ({ budget, slug }) => {
        const usedByIt = used.find(({ projectId }) => projectId === budget.projectId);
        return viewBudget(context, slug, budget, usedByIt);
      },
    );
    return { data, next: null };
  },
});

export const updateBudget = operation({
  name: "updateBudget",
  method: "PATCH",
  path: "/budget",
  summary: "Change the workspace's monthly caps, or how many reviews an item may have in a day",
  access: admins,
  body: workspaceCaps.partial(),
  reply: budgetView,
  run: (context) => changeBudget(context, wholeWorkspace, context.body),
});

export const updateProjectBudget = operation({
  name: "updateProjectBudget",
  method: "PATCH",
  path: "/projects/{project}/budget",
  summary: "Cap one project's monthly use, within the workspace's budget",
  access: admins,
  body: caps.partial(),
  reply: budgetView,
  async run(context) {
    const project = await reachProject(context, context.params.project);
    return isRefusal(project) ? project : changeBudget(context, project, context.body);
  },
});
