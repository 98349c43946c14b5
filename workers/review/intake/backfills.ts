import * as z from "zod";
import { forgeFor } from "../../../adapters/forges/connections.ts";
import { pageOfItems } from "../../../adapters/forges/items.ts";
import { assignedModel } from "../../../adapters/models/records/models.ts";
import type { Env } from "../../../adapters/platform/bindings.ts";
import type { Database } from "../../../adapters/platform/database.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { addressOf, findItem } from "../../../adapters/platform/items.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import type { ItemRow } from "../../../adapters/platform/tables.ts";
import { effectivePractices } from "../../../adapters/review/practices/practices.ts";
import type { Project } from "../../../adapters/workspaces/tables.ts";
import { forgeRefusal, isForgeFailure } from "../../../core/forges/failure.ts";
import type { WorkQuery } from "../../../core/forges/forge.ts";
import { costMicros } from "../../../core/models/usage.ts";
import { actorOf, admins } from "../../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal } from "../../../core/platform/api/refusal.ts";
import { mapPage, pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { workLimits } from "../../../core/platform/limits.ts";
import { estimateReviewTokens } from "../../../core/review/examine/prompts/estimate.ts";
import {
  type BackfillCommands,
  type BackfillMove,
  type BackfillPlan,
  type BackfillState,
  type BackfillView,
  backfillAddress,
  backfillView,
  viewBackfill,
} from "../../../core/review/intake/backfill.ts";
import { selects } from "../../../core/review/practices/resolve.ts";
import type { Subject } from "../../console/subject.ts";
import { type Operation, operation, type Scope } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";

async function estimate(
  db: Database,
  { workspaceId, id }: Project,
  kind: BackfillPlan["kind"],
  count: number,
): Promise<BackfillPlan["estimate"]> {
  const model = await assignedModel(db, workspaceId, "review");
  if (!model) return { tokens: 0, costUsd: 0 };

  const practices = await effectivePractices(db, workspaceId, id);
  const one = estimateReviewTokens(
    practices.filter(({ definition }) => selects(definition, { kind, draft: false }, "requested")),
  );
  const micros = costMicros({ ...one, cachedTokens: 0, cacheWriteTokens: 0 }, model.prices);
  return {
    tokens: (one.inputTokens + one.outputTokens) * count,
    costUsd: micros === null ? null : (micros * count) / 1_000_000,
  };
}

/** The most recently changed work that the query finds, and what reviewing it would cost. */
export async function planBackfill(
  env: Env,
  db: Database,
  project: Project,
  query: WorkQuery,
  limit: number,
): Promise<Omit<BackfillPlan, "origin"> | Refusal> {
  const forge = await forgeFor(env, db, project);
  if (isForgeFailure(forge)) return forgeRefusal(forge);

  const found = new Set<number>();
  for (let page: number | null = 1; page !== null && found.size < limit; ) {
    const listed = await forge.listWork({ ...query, page });
    if (isForgeFailure(listed)) return forgeRefusal(listed);
    for (const { number } of listed.records) if (number !== null) found.add(number);
    page = listed.nextPage;
  }

  const { kind } = query;
  const numbers = [...found].slice(0, limit);
  return { kind, numbers, estimate: await estimate(db, project, kind, numbers.length) };
}

const view = (item: ItemRow): BackfillView => viewBackfill(item, item.state as BackfillState);

async function reachBackfill({ db, workspace }: Scope, id: string): Promise<ItemRow | Refusal> {
  const item = await findItem(db, workspace.id, id);
  return item?.kind === "backfill" ? item : notFound("backfill", id);
}

export const createBackfill = operation({
  name: "createBackfill",
  method: "POST",
  path: "/backfills",
  summary: "List earlier work and estimate its review; nothing runs until it is started",
  access: admins,
  body: z.strictObject({
    project: z.string(),
    kind: z.enum(["pull_request", "issue"]).default("pull_request"),
    since: z.union([z.iso.date(), z.iso.datetime({ offset: true })]).optional(),
    limit: z.int().min(1).max(workLimits.backfillItems).default(100),
  }),
  reply: backfillView,
  status: 201,
  reach: (context) => reachProject(context, context.body.project),
  async run({ env, db, body, receipt }, project) {
    const updatedSince = body.since === undefined ? undefined : Date.parse(body.since);
    const query = { kind: body.kind, state: "all", updatedSince } as const;
    const plan = await planBackfill(env, db, project, query, body.limit);
    if (isRefusal(plan)) return plan;

    const address = backfillAddress({ ...project, projectId: project.id }, newId("bkf"));
    return commandsOf<BackfillCommands>(env, address)(
      "plan",
      { ...plan, origin: "backfill" },
      receipt,
    );
  },
});

export const listBackfills = operation({
  name: "listBackfills",
  method: "GET",
  path: "/backfills",
  summary: "List backfills, newest first",
  access: admins,
  query: pageQuery,
  reply: pageOf(backfillView),
  async run({ db, workspace, query }) {
    return mapPage(await pageOfItems(db, workspace.id, { ...query, kind: "backfill" }), view);
  },
});

const getBackfill = operation({
  name: "getBackfill",
  method: "GET",
  path: "/backfills/{backfill}",
  summary: "Read a backfill's estimate and progress",
  access: admins,
  reply: backfillView,
  async run(context) {
    const item = await reachBackfill(context, context.params.backfill);
    return isRefusal(item) ? item : view(item);
  },
});

function moveOperation(move: BackfillMove, summary: string): Operation {
  return operation({
    name: `${move}Backfill`,
    method: "POST",
    path: `/backfills/{backfill}/${move}`,
    summary,
    access: admins,
    reply: backfillView,
    reach: (context) => reachBackfill(context, context.params.backfill),
    async run(context, item) {
      const send = commandsOf<BackfillCommands>(context.env, addressOf(item));
      return send("move", { move, by: actorOf(context.caller) }, context.receipt);
    },
  });
}

export const moveBackfill: Record<BackfillMove, Operation> = {
  start: moveOperation("start", "Start a backfill, in the background band and with no feedback"),
  pause: moveOperation("pause", "Pause a backfill once its present batch has been reviewed"),
  resume: moveOperation("resume", "Resume a paused backfill"),
  cancel: moveOperation("cancel", "End a backfill, keeping what it has observed"),
};

export const backfillsSubject: Subject = {
  title: "Backfills",
  operations: [createBackfill, listBackfills, getBackfill, ...Object.values(moveBackfill)],
};
