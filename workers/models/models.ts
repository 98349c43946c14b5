import * as z from "zod";
import { callOn } from "../../adapters/models/call.ts";
import { contextAt } from "../../adapters/models/context.ts";
import { poolIdOf, poolObject } from "../../adapters/models/pools.ts";
import { ensureBudget } from "../../adapters/models/records/budgets.ts";
import { assignmentsTo, modelsOf } from "../../adapters/models/records/models.ts";
import { type ModelRow, models } from "../../adapters/models/tables.ts";
import {
  deleteOwned,
  findNamed,
  listOwned,
  updateOwned,
} from "../../adapters/platform/database.ts";
import { decrypt, encrypt } from "../../adapters/platform/encryption.ts";
import { newId } from "../../adapters/platform/ids.ts";
import { isAnswer, type ModelCall } from "../../core/models/call.ts";
import { effort, modelSettings, prices, protocol, sizesOf } from "../../core/models/model.ts";
import { doubtAbout, trialPrompt } from "../../core/models/trial.ts";
import { admins, authors } from "../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, pageQuery, timestamp } from "../../core/platform/api/shapes.ts";
import { modelLimits } from "../../core/platform/limits.ts";
import { audit, operation, type Scope } from "../platform/operation.ts";

const modelView = z
  .object({
    id: z.string(),
    slug: z.string(),
    protocol,
    baseUrl: z.string(),
    hasApiKey: z.boolean(),
    model: z.string(),
    contextTokens: z.int(),
    maxOutputTokens: z.int(),
    maxOutputSet: z.boolean().describe("If not, the room is raised after an answer is cut off."),
    effort: effort.nullable(),
    prices: prices.nullable(),
    poolId: z.string(),
    createdAt: timestamp,
  })
  .meta({ id: "Model" });

function viewModel(row: ModelRow): z.infer<typeof modelView> {
  const hasApiKey = row.encryptedApiKey !== null;
  return modelView.parse({ ...row, hasApiKey, createdAt: iso(row.createdAt) });
}

/** A model by slug or id. */
export async function reachModel(scope: Scope, name: string): Promise<ModelRow | Refusal> {
  return (await findNamed(scope.db, models, scope.workspace.id, name)) ?? notFound("model", name);
}

/** What follows from a model's address and key. It takes the maximum of a pool that it joins. */
async function credentialFields(
  { env }: Scope,
  { baseUrl, apiKey }: { baseUrl: string; apiKey: string | null },
  others: ModelRow[],
  ownMaximum: number | null,
): Promise<Pick<ModelRow, "encryptedApiKey" | "poolId" | "poolMaximum">> {
  const poolId = poolIdOf(env, baseUrl, apiKey);
  const neighbour = others.find((other) => other.poolId === poolId);
  return {
    encryptedApiKey: apiKey && (await encrypt(env, apiKey)),
    poolId,
    poolMaximum: neighbour ? neighbour.poolMaximum : ownMaximum,
  };
}

const modelRules = [
  "`baseUrl` is an HTTP or HTTPS address with no user, password or query.",
  "`maxOutputTokens` is less than `contextTokens`.",
];

function checkSizes({ contextTokens, maxOutputTokens }: ModelRow): Refusal | null {
  if (maxOutputTokens < contextTokens) return null;
  const detail = `maxOutputTokens: ${maxOutputTokens} leaves no room in a context of ${contextTokens}.`;
  return refuse("invalid", "invalid_request", detail);
}

const slugTaken = (slug: string): Record<string, Refusal> => ({
  "models.slug": refuse("conflict", "slug_taken", `A model "${slug}" exists.`),
});

export const createModel = operation({
  name: "createModel",
  method: "POST",
  path: "/models",
  summary: "Add a model; the first one reviews and converses until another is assigned",
  rules: modelRules,
  access: admins,
  body: modelSettings,
  reply: modelView,
  status: 201,
  async run(context) {
    const { db, workspace, body, now, commit } = context;
    const others = await modelsOf(db, workspace.id);
    if (others.length >= modelLimits.modelsPerWorkspace) {
      const detail = `A workspace has at most ${modelLimits.modelsPerWorkspace} models.`;
      return refuse("conflict", "too_many_models", detail);
    }

    const { apiKey = null, ...settings } = body;
    const contextTokens = body.contextTokens ?? (await contextAt({ ...body, apiKey }));
    const row: ModelRow = {
      ...settings,
      ...(await credentialFields(context, { ...body, apiKey }, others, null)),
      id: newId("mdl"),
      workspaceId: workspace.id,
      ...sizesOf(contextTokens, body.maxOutputTokens),
      effort: body.effort ?? null,
      prices: body.prices ?? null,
      createdAt: now,
    };
    const statements = [
      db.insert(models).values(row),
      ensureBudget(db, workspace.id),
      audit(context, "model.created", row.id, settings),
    ];
    return checkSizes(row) ?? commit(statements, viewModel(row), slugTaken(row.slug));
  },
});

export const listModels = operation({
  name: "listModels",
  method: "GET",
  path: "/models",
  summary: "List models, oldest first, without their keys",
  access: authors,
  query: pageQuery,
  reply: pageOf(modelView),
  async run({ db, workspace, query }) {
    const page = await listOwned(db, models, workspace.id, query, { oldestFirst: true });
    return mapPage(page, viewModel);
  },
});

export const getModel = operation({
  name: "getModel",
  method: "GET",
  path: "/models/{model}",
  summary: "Read a model",
  access: authors,
  reply: modelView,
  async run(context) {
    const row = await reachModel(context, context.params.model);
    return isRefusal(row) ? row : viewModel(row);
  },
});

export const updateModel = operation({
  name: "updateModel",
  method: "PATCH",
  path: "/models/{model}",
  summary: "Change a model, or replace its key",
  rules: modelRules,
  access: admins,
  body: modelSettings.partial(),
  reply: modelView,
  reach: (context) => reachModel(context, context.params.model),
  async run(context, before) {
    const { env, db, workspace, body, commit } = context;
    const { apiKey: givenKey, ...settings } = body;
    const baseUrl = body.baseUrl ?? before.baseUrl;
    const storedKey = givenKey === undefined ? before.encryptedApiKey : null;
    if (storedKey && baseUrl !== before.baseUrl) {
      const detail = "apiKey: a stored key is never sent to a new address, so give it again.";
      return refuse("unprocessable", "api_key_needed", detail);
    }

    const apiKey = storedKey ? await decrypt(env, storedKey) : (givenKey ?? null);
    const others = await modelsOf(db, workspace.id);
    const moved = body.baseUrl !== undefined || givenKey !== undefined;
    const { contextTokens = before.contextTokens } = body;
    const { maxOutputTokens = before.maxOutputSet ? before.maxOutputTokens : null } = body;
    const changes = {
      ...settings,
      ...sizesOf(contextTokens, maxOutputTokens),
      ...(moved &&
        (await credentialFields(context, { baseUrl, apiKey }, others, before.poolMaximum))),
    };
    const row = { ...before, ...changes };
    if (Object.keys(body).length === 0) return viewModel(row);

    const apiKeyChanged = givenKey !== undefined;
    const statements = [
      updateOwned(db, models, workspace.id, row.id, changes),
      audit(context, "model.updated", row.id, { ...settings, apiKeyChanged }),
    ];
    return checkSizes(row) ?? commit(statements, viewModel(row), slugTaken(row.slug));
  },
});

export const removeModel = operation({
  name: "removeModel",
  method: "DELETE",
  path: "/models/{model}",
  summary: "Remove a model that no purpose is assigned to; its usage stays",
  access: admins,
  reply: z.null(),
  reach: (context) => reachModel(context, context.params.model),
  async run(context, row) {
    const { db, commit } = context;
    const uses = await assignmentsTo(db, row.id);
    if (uses.length > 0) {
      const names = uses.map(({ purpose, tier }) => `${purpose} (${tier})`).join(", ");
      const detail = `"${row.slug}" is assigned to ${names}. Assign another model first.`;
      return refuse("conflict", "model_assigned", detail);
    }

    const removed = audit(context, "model.removed", row.id, { slug: row.slug });
    return commit([deleteOwned(db, models, row.workspaceId, row.id), removed], null);
  },
});

const patienceMs = 60_000;
const frontOfLine = 0;
const unanswered: Record<string, string> = {
  truncated: "It ran out of room before it answered. Raise maxOutputTokens, or lower its effort.",
  declined: "It declined to answer.",
};

export const tryModel = operation({
  name: "tryModel",
  method: "POST",
  path: "/models/{model}/try",
  summary: "Send a model one small call, made as a review's is; an answer also ends a stop",
  access: admins,
  reply: z.object({
    works: z.boolean(),
    status: z.string(),
    detail: z.string().nullable(),
    elapsedMs: z.int(),
  }),
  reach: (context) => reachModel(context, context.params.model),
  async run({ env, db, workspace, now }, model) {
    await poolObject(env, model.poolId).retryNow(model.model);
    const call: ModelCall = {
      callId: "try",
      subjectId: model.id,
      projectId: null,
      purpose: "conversation",
      // Not interactive, which would hold a quarter of the pool back for the next ten minutes.
      band: "batch",
      ...trialPrompt(model.maxOutputTokens),
      signal: AbortSignal.timeout(patienceMs),
    };
    const caller = { env, db, workspaceId: workspace.id };
    const result = await callOn(caller, async () => model, call, frontOfLine);

    const { status } = result;
    const elapsedMs = Date.now() - now;
    if (isAnswer(result)) {
      const works = status === "answered";
      const detail = works ? doubtAbout(result.text) : unanswered[status];
      return { works, status, detail: detail ?? null, elapsedMs };
    }
    const detail = status === "cancelled" ? "No answer came within a minute." : result.detail;
    return { works: false, status, detail, elapsedMs };
  },
});
