import * as z from "zod";
import {
  assignmentsOf,
  deleteAssignment,
  modelsOf,
  storeAssignment,
} from "../../adapters/models/records/models.ts";
import { choose, purpose, tier } from "../../core/models/model.ts";
import { admins, authors } from "../../core/platform/access.ts";
import { isRefusal, parseInput, refuse } from "../../core/platform/api/refusal.ts";
import { pageOf } from "../../core/platform/api/shapes.ts";
import { audit, operation } from "../platform/operation.ts";
import { reachModel } from "./models.ts";

const slot = z.object({ purpose, tier });
const slotRule = `\`purpose\` is one of ${purpose.options.join(", ")}, and \`tier\` of ${tier.options.join(", ")}.`;

const assignmentView = slot
  .extend({
    model: z.string().nullable(),
    fallback: z.string().nullable(),
    inherited: z.boolean().describe("It follows the standard tier, or else the first model."),
  })
  .meta({ id: "ModelAssignment" });

export const listModelAssignments = operation({
  name: "listModelAssignments",
  method: "GET",
  path: "/model-assignments",
  summary: "Show which model serves each purpose and tier",
  access: authors,
  reply: pageOf(assignmentView),
  async run({ db, workspace }) {
    const [models, assignments] = await Promise.all([
      modelsOf(db, workspace.id),
      assignmentsOf(db, workspace.id),
    ]);
    const slugOf = (id: string | null) => models.find((model) => model.id === id)?.slug ?? null;

    const data = purpose.options.flatMap((purpose) => {
      const own = assignments.filter((assignment) => assignment.purpose === purpose);
      return tier.options.map((tier) => {
        const { modelId, fallbackId } = choose(own, tier, models[0]?.id ?? null);
        const inherited = !own.some((assignment) => assignment.tier === tier);
        return { purpose, tier, model: slugOf(modelId), fallback: slugOf(fallbackId), inherited };
      });
    });
    return { data, next: null };
  },
});

export const assignModel = operation({
  name: "assignModel",
  method: "PUT",
  path: "/model-assignments/{purpose}/{tier}",
  summary: "Assign a model, and a fallback for its outages, to a purpose and tier",
  rules: [slotRule, "`fallback` is another model than `model`."],
  access: admins,
  body: z.strictObject({
    model: z.string().nullable().describe("Null keeps this work away from every model."),
    fallback: z.string().nullable().default(null),
  }),
  reply: assignmentView,
  async run(context) {
    const { db, workspace, params, body, commit } = context;
    const named = parseInput(slot, params, "path");
    if (isRefusal(named)) return named;
    const model = body.model === null ? null : await reachModel(context, body.model);
    if (isRefusal(model)) return model;
    const fallback = body.fallback === null ? null : await reachModel(context, body.fallback);
    if (isRefusal(fallback)) return fallback;
    if (fallback && (!model || fallback.id === model.id)) {
      return refuse("invalid", "invalid_request", "fallback: it must stand in for another model.");
    }

    const chosen = { modelId: model?.id ?? null, fallbackId: fallback?.id ?? null };
    const view = { ...named.value, model: model?.slug ?? null, fallback: fallback?.slug ?? null };
    return commit(
      [
        storeAssignment(db, { workspaceId: workspace.id, ...named.value, ...chosen }),
        audit(context, "model.assigned", workspace.id, view),
      ],
      { ...view, inherited: false },
    );
  },
});

export const unassignModel = operation({
  name: "unassignModel",
  method: "DELETE",
  path: "/model-assignments/{purpose}/{tier}",
  summary: "Let a purpose and tier inherit its model again",
  rules: [slotRule],
  access: admins,
  reply: z.null(),
  async run(context) {
    const { db, workspace, params, commit } = context;
    const named = parseInput(slot, params, "path");
    if (isRefusal(named)) return named;

    const unassigned = audit(context, "model.unassigned", workspace.id, named.value);
    return commit([deleteAssignment(db, workspace.id, named.value), unassigned], null);
  },
});
