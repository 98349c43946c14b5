import { dayOf } from "../../../core/models/budget.ts";
import { admins } from "../../../core/platform/access.ts";
import { dayMs } from "../../../core/platform/time.ts";
import { dollars, figure } from "../../../core/platform/wording.ts";
import { page } from "../../console/routing/page.ts";
import { Bars } from "../../console/ui/charts.tsx";
import { Form } from "../../console/ui/form.tsx";
import { Input, Select } from "../../console/ui/inputs.tsx";
import { Empty, Panel, Split, Term } from "../../console/ui/parts.tsx";
import { Filter, Table } from "../../console/ui/table.tsx";
import { compact, count } from "../../console/ui/words.ts";
import { allProjects } from "../../forges/projects/pages/list.tsx";
import { projectChoices } from "../../workspaces/pages/names.tsx";
import { type BudgetView, listBudgets, updateBudget, updateProjectBudget } from "../budgets.ts";
import { getUsage, type UsageView } from "../usage.ts";
import { modelTabs } from "./models.tsx";
import { modelTroubles } from "./troubles.tsx";

function Meter(props: {
  used: number;
  cap: number | null;
  format(value: number): string;
  of: string;
}) {
  const { used, cap, format, of } = props;
  if (cap === null) return null;
  const tone = used >= cap ? "bad" : used >= cap * 0.8 ? "warn" : "busy";
  return (
    <label>
      <small>{`${format(used)} of ${format(cap)} ${of}`}</small>
      <progress class={tone} value={used} max={cap || 1} />
    </label>
  );
}

function CapFields({ of }: { of?: BudgetView }) {
  return (
    <>
      <Input name="monthlyTokens" label="Tokens a month" type="number" value={of?.monthlyTokens} />
      <Input
        name="monthlyUsd"
        label="Dollars a month"
        type="number"
        value={of?.monthlyUsd}
        hint="Empty is no cap."
      />
    </>
  );
}

function Budget({ of: budget }: { of: BudgetView }) {
  const { project, dailyReviewsPerItem } = budget;
  return (
    <Panel title={project ?? <Term of="budget">Budget</Term>} aside={budget.month}>
      <Meter used={budget.usedTokens} cap={budget.monthlyTokens} format={compact} of="tokens" />
      <Meter used={budget.usedUsd} cap={budget.monthlyUsd} format={dollars} of="" />
      <Form name="cap" id={project ?? ""} summary="Change" submit="Save">
        <CapFields of={budget} />
        {!project && (
          <Input
            name="dailyReviewsPerItem"
            label="Reviews a day, for one item"
            type="number"
            value={dailyReviewsPerItem}
            required
          />
        )}
      </Form>
    </Panel>
  );
}

function Daily({ days, from, to }: { days: UsageView[]; from: string; to: string }) {
  const length = (Date.parse(to) - Date.parse(from)) / dayMs + 1;
  const names = Array.from({ length }, (_, index) => dayOf(Date.parse(from) + index * dayMs));
  const total = (value: (day: UsageView) => number) =>
    days.reduce((sum, day) => sum + value(day), 0);
  const chart = (title: string, value: (day: UsageView) => number, format: typeof compact) => {
    const used = new Map(days.map((day) => [day.key, value(day)]));
    return (
      <Panel title={title} aside={`${format(total(value))} in ${length} days`}>
        <Bars
          label={title}
          format={format}
          bars={names.map((name) => [name, used.get(name) ?? 0])}
        />
      </Panel>
    );
  };
  const [unpriced, unknown] = [total((day) => day.unpricedCalls), total((day) => day.unknownCalls)];

  return (
    <>
      {total((day) => day.costUsd) > 0 && chart("Spend by day", (day) => day.costUsd, dollars)}
      {chart("Tokens by day", (day) => day.inputTokens + day.outputTokens, compact)}
      {unpriced + unknown > 0 && (
        <small>
          {unpriced > 0 &&
            `Spend leaves out ${count(unpriced, "call")} to a model with no prices. `}
          {unknown > 0 &&
            `For ${count(unknown, "call")} with no reported usage, an estimate is counted.`}
        </small>
      )}
    </>
  );
}

export const usagePage = page({
  path: "/usage",
  section: "models",
  access: admins,
  async render(context) {
    const { call, base, query } = context;
    const [daily, grouped, budgets, projects, troubles] = await Promise.all([
      call(getUsage),
      call(getUsage, { query: { by: query.by ?? "model" } }),
      call(listBudgets),
      allProjects(context),
      modelTroubles(context),
    ]);
    const side = (
      <>
        {budgets.data.map((budget) => (
          <Budget of={budget} />
        ))}
        {projects.length > 0 && (
          <Form name="cap" id="+" summary="Cap one project" submit="Save">
            <Select name="project" label="Project" choices={projectChoices(projects)} />
            <CapFields />
          </Form>
        )}
      </>
    );
    const by = (
      <Filter by="by" choices={[["Model"], ["Purpose", "purpose"], ["Project", "project"]]} />
    );

    return {
      title: "Models",
      tabs: modelTabs(base),
      body: (
        <Split side={side}>
          {troubles}
          {daily.data.length > 0 && <Daily days={daily.data} from={daily.from} to={daily.to} />}
          <Panel title="The last 30 days" aside={by} flush>
            <Table
              rows={grouped.data}
              empty={
                <Empty title="No model calls yet">
                  Tokens are counted as the provider reports them.
                </Empty>
              }
              columns={[
                [
                  "Name",
                  ({ key }) => <span class="title">{key ?? "No project, or a deleted one"}</span>,
                ],
                ["Calls", ({ calls }) => figure(calls), "figures"],
                ["Input", ({ inputTokens }) => compact(inputTokens), "figures"],
                ["Cached", ({ cachedTokens }) => compact(cachedTokens), "figures"],
                ["Output", ({ outputTokens }) => compact(outputTokens), "figures"],
                [
                  "Spend",
                  (row) => (row.unpricedCalls === row.calls ? "No prices" : dollars(row.costUsd)),
                  "figures",
                ],
              ]}
            />
          </Panel>
        </Split>
      ),
    };
  },
  forms: {
    async cap({ call, id, fields }) {
      const caps = {
        monthlyTokens: fields.number("monthlyTokens") ?? null,
        monthlyUsd: fields.number("monthlyUsd") ?? null,
      };
      const project = fields.optional("project") ?? id;
      const dailyReviewsPerItem = fields.number("dailyReviewsPerItem");
      if (project) await call(updateProjectBudget, { params: { project }, body: caps });
      else await call(updateBudget, { body: { ...caps, dailyReviewsPerItem } });
      return { notice: "Saved." };
    },
  },
});
