import { purpose, tier } from "../../../core/models/model.ts";
import { admins } from "../../../core/platform/access.ts";
import { refuse, refuseField } from "../../../core/platform/api/refusal.ts";
import { dollars } from "../../../core/platform/wording.ts";
import { must } from "../../console/routing/fields.ts";
import { type PageContext, page, type Submission, wholeList } from "../../console/routing/page.ts";
import { Action, Form } from "../../console/ui/form.tsx";
import { type Choice, Pair, Select } from "../../console/ui/inputs.tsx";
import { Empty, Meta, Panel } from "../../console/ui/parts.tsx";
import { Table } from "../../console/ui/table.tsx";
import { compact, sentence } from "../../console/ui/words.ts";
import { assignModel, listModelAssignments, unassignModel } from "../assignments.ts";
import {
  createModel,
  getModel,
  listModels,
  removeModel,
  tryModel,
  updateModel,
} from "../models.ts";
import { ModelFields, modelFrom } from "./fields.tsx";
import { hasDollarBudget, modelTroubles } from "./troubles.tsx";

export function modelTabs(base: string): [string, string][] {
  return [
    ["Models", `${base}/models`],
    ["Call pools", `${base}/pools`],
    ["Spend", `${base}/usage`],
  ];
}

/** Feedback is worded by a model only once an admin has chosen one for that. */
function modelOf(slot: { purpose: string; model: string | null; inherited: boolean }): string {
  return slot.purpose === "compose" && slot.inherited
    ? "None: plain wording"
    : (slot.model ?? "None");
}

const pricesNeeded = refuseField(
  "input",
  "A budget in dollars is set, so this model's calls would wait for ever without prices. Zero will do.",
);

async function pricedModel(context: PageContext & Submission): Promise<object> {
  if (!context.fields.optional("input") && (await hasDollarBudget(context))) must(pricesNeeded);
  return modelFrom(context.fields);
}

export const modelsPage = page({
  path: "/models",
  section: "models",
  access: admins,
  async render(context) {
    const { base } = context;
    const [models, assignments, troubles] = await Promise.all([
      wholeList(context, listModels),
      context.call(listModelAssignments),
      modelTroubles(context),
    ]);
    const named: Choice[] = [...models.map(({ slug }): Choice => [slug, slug]), ["", "None"]];
    const shown = assignments.data.filter((slot) => slot.tier === "standard" || !slot.inherited);

    const assigned = (
      <Panel title="Who does what" flush>
        <Table
          rows={shown}
          columns={[
            ["Purpose", (slot) => <span class="title">{sentence(slot.purpose)}</span>],
            ["Tier", (slot) => sentence(slot.tier)],
            ["Model", modelOf],
            ["In an outage", (slot) => slot.fallback ?? "Wait"],
            [
              "Actions",
              ({ inherited, purpose, tier }) =>
                !inherited && <Action name="unassign" values={{ purpose, tier }} label="Reset" />,
              "actions",
            ],
          ]}
        />
        <div class="padded ruled">
          <Form name="assign" summary="Assign a model" submit="Assign">
            <Pair>
              <Select name="purpose" label="Purpose" choices={purpose.options} />
              <Select name="tier" label="Tier" choices={tier.options} value="standard" />
              <Select name="model" label="Model" choices={named} value={models[0]?.slug} />
              <Select name="fallback" label="In an outage" choices={named} />
            </Pair>
          </Form>
        </div>
      </Panel>
    );

    return {
      title: "Models",
      tabs: modelTabs(base),
      body: (
        <>
          {troubles}
          <Panel flush>
            <Table
              rows={models}
              empty={
                <Empty title="No model yet">
                  Scripted practices run without one. Those that need a model are withheld, and say
                  so.
                </Empty>
              }
              columns={[
                [
                  "Model",
                  ({ id, slug, model, baseUrl }) => (
                    <>
                      <a class="title" href={`${base}/models/${id}`}>
                        {slug}
                      </a>
                      <Meta of={[model, baseUrl]} />
                    </>
                  ),
                ],
                ["Context", ({ contextTokens }) => compact(contextTokens), "figures"],
                [
                  "A million in, out",
                  ({ prices }) =>
                    prices ? `${dollars(prices.input)}, ${dollars(prices.output)}` : "Not set",
                  "figures",
                ],
                ["Actions", ({ id }) => <Action name="try" id={id} label="Try it" />, "actions"],
              ]}
            />
          </Panel>
          {models.length > 0 && assigned}
          <Panel title="Add a model" narrow>
            <Form name="create" submit="Add model">
              <ModelFields />
            </Form>
          </Panel>
        </>
      ),
    };
  },
  forms: {
    async create(context) {
      await context.call(createModel, { body: await pricedModel(context) });
      return { notice: "The model is added. Try it, to see that it answers." };
    },
    async try({ call, id }) {
      const { works, detail, elapsedMs } = await call(tryModel, { params: { model: id } });
      if (!works) must(refuse("upstream", "model_failed", `The model did not answer. ${detail}`));
      return { notice: `The model answered in ${elapsedMs} ms. ${detail ?? ""}`.trim() };
    },
    async assign({ call, fields }) {
      const params = { purpose: fields.text("purpose"), tier: fields.text("tier") };
      const body = {
        model: fields.optional("model") ?? null,
        fallback: fields.optional("fallback"),
      };
      await call(assignModel, { params, body });
      return { notice: "Assigned." };
    },
    async unassign({ call, fields }) {
      await call(unassignModel, {
        params: { purpose: fields.text("purpose"), tier: fields.text("tier") },
      });
      return { notice: "It inherits its model again." };
    },
  },
});

export const modelPage = page({
  path: "/models/{model}",
  section: "models",
  access: admins,
  async render({ call, base }) {
    const model = await call(getModel);
    return {
      title: model.slug,
      crumbs: [["Models", `${base}/models`]],
      actions: (
        <Action name="remove" label="Remove" confirm={`Remove ${model.slug}? Its usage stays.`} />
      ),
      body: (
        <Panel narrow>
          <Form name="save" submit="Save">
            <ModelFields of={model} />
          </Form>
        </Panel>
      ),
    };
  },
  forms: {
    async save(context) {
      await context.call(updateModel, { body: await pricedModel(context) });
      return { notice: "Saved.", to: `${context.base}/models` };
    },
    async remove({ call, base }) {
      await call(removeModel);
      return { notice: "The model is removed.", to: `${base}/models` };
    },
  },
});
