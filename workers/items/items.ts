import { and, eq, type SQL, sql } from "drizzle-orm";
import * as z from "zod";
import { among, equalIfGiven } from "../../adapters/records/database.ts";
import { type ItemRow, items } from "../../adapters/records/items/tables.ts";
import { readPage } from "../../adapters/records/paging.ts";
import { mapPage, pageOf, pageQuery } from "../../core/api/page.ts";
import { isRefusal } from "../../core/api/refusal.ts";
import { iso, timestamp } from "../../core/api/shapes.ts";
import { mask } from "../../core/sources/masking.ts";
import { workKind } from "../../core/work/record.ts";
import type { WorkState } from "../../core/work/state.ts";
import { authors } from "../../core/workspaces/access.ts";
import { operation } from "../api/operation.ts";
import { reachProject } from "../api/reach.ts";
import { listedKinds, ownedBy, reachItem } from "./reach.ts";

export const itemView = z
  .object({
    id: z.string(),
    kind: z.string(),
    projectId: z.string().nullable(),
    title: z.string().nullable(),
    url: z.string().nullable(),
    number: z.int().nullable(),
    state: z.string().nullable().describe("For work: open, closed or merged."),
    draft: z.boolean(),
    head: z.string().nullable(),
    author: z.string().nullable(),
    createdAt: timestamp,
    updatedAt: timestamp,
  })
  .meta({ id: "Item" });

/** Null for an item that is not work, or has not absorbed its first event. */
export function workStateOf({ kind, state }: ItemRow): WorkState | null {
  return workKind.safeParse(kind).success ? (state as WorkState | null) : null;
}

export function viewItem(item: ItemRow): z.infer<typeof itemView> {
  const { id, kind, projectId, title, url } = item;
  const record = workStateOf(item)?.record;
  return {
    ...{ id, kind, projectId, title: title && mask(title), url },
    number: record?.number ?? null,
    state: record?.state ?? null,
    draft: record?.draft ?? false,
    head: record?.head ?? null,
    author: record?.author?.login ?? null,
    createdAt: iso(item.createdAt),
    updatedAt: iso(item.updatedAt),
  };
}

function ofKind(kind: string | undefined): SQL {
  if (kind && kind !== "work") return eq(items.kind, kind);
  return sql`+${items.kind} in ${kind ? workKind.options : listedKinds}`;
}

export const listItems = operation({
  name: "listItems",
  method: "GET",
  path: "/items",
  summary: "List items, newest first",
  access: authors,
  query: pageQuery.extend({
    kind: z.enum([...listedKinds, "work"]).optional(),
    project: z.string().optional(),
    ids: z.string().optional().describe("Only these, separated by commas."),
  }),
  reply: pageOf(itemView),
  async run(context) {
    const { db, workspace, query } = context;
    const project = query.project ? await reachProject(context, query.project) : undefined;
    if (isRefusal(project)) return project;

    const where = and(
      ownedBy(items.workspaceId, workspace.id, query.ids ?? project?.id),
      query.ids === undefined ? undefined : among(items.id, query.ids.split(",")),
      equalIfGiven(items.projectId, project?.id),
      ofKind(query.kind),
    );
    return mapPage(await readPage(db, items, { where, by: ["createdAt", "id"] }, query), viewItem);
  },
});

export const getItem = operation({
  name: "getItem",
  method: "GET",
  path: "/items/{item}",
  summary: "Read one item",
  access: authors,
  reply: itemView,
  async run(context) {
    const item = await reachItem(context, context.params.item);
    return isRefusal(item) ? item : viewItem(item);
  },
});
