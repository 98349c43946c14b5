import { type Balance, dayOf, monthOf, shareUsed } from "../../core/models/budget.ts";
import type { Delay } from "../../core/models/call.ts";
import type { Notice } from "../../core/platform/notice.ts";
import type { Env } from "../platform/bindings.ts";
import { logFailure } from "../platform/log.ts";
import { notify } from "../platform/objects.ts";
import type { ModelRow } from "./tables.ts";

const warnAtShare = 0.8;

function raise(env: Env, workspaceId: string, notice: Notice): Promise<void> {
  return notify(env, workspaceId, notice).catch((error: unknown) =>
    logFailure("models.notice_failed", error, { workspaceId, kind: notice.kind }),
  );
}

/** Told once a month for each budget, and once more each time that its caps are changed. */
function aboutBudget(balance: Balance): Pick<Notice, "key" | "projectId" | "subjectId"> {
  const { projectId, monthlyTokens, monthlyCostMicros } = balance;
  const key = [monthOf(Date.now()), projectId, monthlyTokens, monthlyCostMicros].join(" ");
  return { key, projectId: projectId || null, subjectId: null };
}

export function tellBudgetSpent(
  env: Env,
  workspaceId: string,
  balance: Balance,
  detail: string,
): Promise<void> {
  const title = "Model work is waiting for budget";
  return raise(env, workspaceId, {
    ...aboutBudget(balance),
    kind: "budget_exhausted",
    title,
    detail,
  });
}

export async function warnOfBudgets(
  env: Env,
  workspaceId: string,
  balances: Balance[],
): Promise<void> {
  for (const balance of balances.filter((each) => shareUsed(each) >= warnAtShare)) {
    const whose = balance.projectId ? "A project" : "The workspace";
    await raise(env, workspaceId, {
      ...aboutBudget(balance),
      kind: "budget_warning",
      title: `${whose} has used ${Math.floor(100 * shareUsed(balance))}% of this month's model budget`,
      detail: "Once it is spent, model work waits until the budget is raised or the month ends.",
    });
  }
}

/** Told once a day. An outage is not told, since it mends with nobody's help. */
export async function tellModelStopped(env: Env, model: ModelRow, delay: Delay): Promise<void> {
  if (delay.status !== "quota" && delay.status !== "misconfigured") return;

  const trouble =
    delay.status === "quota" ? "has run out of credit or quota" : "is refused by its provider";
  await raise(env, model.workspaceId, {
    kind: "credential_broken",
    key: [model.id, model.poolId, delay.status, dayOf(Date.now())].join(" "),
    projectId: null,
    title: `The model "${model.slug}" ${trouble}`,
    detail: delay.detail,
    subjectId: model.id,
  });
}
