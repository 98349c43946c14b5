import type { StopReason } from "../../../core/models/pool/stop.ts";
import { type PageContext, wholeList } from "../../console/routing/page.ts";
import { Note, Time } from "../../console/ui/parts.tsx";
import { listBudgets } from "../budgets.ts";
import { listModels } from "../models.ts";
import { listPools } from "../pools.ts";

const causes: Record<StopReason, string> = {
  quota: "its provider says that the quota is spent",
  misconfigured: "its provider turns down its settings",
  outage: "its provider is not answering",
};

export async function hasDollarBudget({ call }: PageContext): Promise<boolean> {
  return (await call(listBudgets)).data.some(({ monthlyUsd }) => monthlyUsd !== null);
}

/** Each thing about a model that keeps reviews waiting, for those who can mend it. */
export async function modelTroubles(context: PageContext) {
  if (!context.may(listPools)) return null;

  const [models, pools, capped] = await Promise.all([
    wholeList(context, listModels),
    context.call(listPools),
    hasDollarBudget(context),
  ]);
  const link = (slug: string, words: string) => (
    <a href={`${context.base}/models/${slug}`}>{words}</a>
  );
  return [
    ...pools.data
      .flatMap(({ stops }) => stops)
      .map(({ model, reason, detail, retryAt }) => (
        <Note tone="bad">
          <strong>{`The model ${model} is stopped: ${causes[reason]}.`}</strong> {detail} Next try:{" "}
          <Time at={retryAt} />. {link(model, "Check its settings")}.
        </Note>
      )),
    ...models
      .filter(({ prices }) => capped && !prices)
      .map(({ slug }) => (
        <Note tone="bad">
          <strong>{`The model ${slug} has no prices.`}</strong> A budget in dollars cannot be kept
          without them, so its calls wait. {link(slug, "Set its prices")}; zero will do.
        </Note>
      )),
  ];
}
