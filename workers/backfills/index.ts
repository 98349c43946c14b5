import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { newId } from "../../adapters/platform/ids.ts";
import { commandsOf } from "../../adapters/platform/objects.ts";
import { addressOf, findItem } from "../../adapters/records/items/items.ts";
import { type ItemRow, items } from "../../adapters/records/items/tables.ts";
import { readPage } from "../../adapters/records/paging.ts";
import { mapPage, pageOf, pageQuery } from "../../core/api/page.ts";
import { isRefusal, notFound, type Refusal } from "../../core/api/refusal.ts";
import {
  type BackfillCommands,
  type BackfillMove,
  type BackfillState,
  type BackfillView,
  backfillAddress,
  backfillView,
  viewBackfill,
} from "../../core/backfills/backfill.ts";
import { workLimits } from "../../core/limits/work.ts";
import { actorOf, admins } from "../../core/workspaces/access.ts";
import { type Operation, operation, type Scope, type Subject } from "../api/operation.ts";
import { reachProject } from "../api/reach.ts";
import { planBackfill } from "./plan.ts";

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
  async run(context) {
    const { env, db, body, receipt } = context;
    const project = await reachProject(context, body.project);
    if (isRefusal(project)) return project;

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
    const where = and(eq(items.workspaceId, workspace.id), eq(items.kind, "backfill"));
    return mapPage(await readPage(db, items, { where, by: ["createdAt", "id"] }, query), view);
  },
});

export const getBackfill = operation({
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
    async run(context) {
      const item = await reachBackfill(context, context.params.backfill);
      if (isRefusal(item)) return item;

      const send = commandsOf<BackfillCommands>(context.env, addressOf(item));
      return send("move", { move, by: actorOf(context.caller) }, context.receipt);
    },
  });
}

export const backfillsSubject: Subject = {
  title: "Backfills",
  operations: [
    createBackfill,
    listBackfills,
    getBackfill,
    moveOperation("start", "Start a backfill, in the background band and with no feedback"),
    moveOperation("pause", "Pause a backfill once its present batch has been reviewed"),
    moveOperation("resume", "Resume a paused backfill"),
    moveOperation("cancel", "End a backfill, keeping what it has observed"),
  ],
};
