import * as z from "zod";
import { listedKinds, pageOfItems, reachItem } from "../../../../adapters/forges/items.ts";
import type { ItemRow } from "../../../../adapters/platform/tables.ts";
import { workKind } from "../../../../core/forges/record.ts";
import { authors } from "../../../../core/platform/access.ts";
import { isRefusal } from "../../../../core/platform/api/refusal.ts";
import {
  iso,
  mapPage,
  pageOf,
  pageQuery,
  timestamp,
} from "../../../../core/platform/api/shapes.ts";
import { mask } from "../../../../core/platform/masking/masking.ts";
import type { WorkState } from "../../../../core/review/intake/state.ts";
import { operation } from "../../../platform/operation.ts";
import { reachProject } from "../../../workspaces/reach.ts";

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
    id,
    kind,
    projectId,
    title: title && mask(title),
    url,
    number: record?.number ?? null,
    state: record?.state ?? null,
    draft: record?.draft ?? false,
    head: record?.head ?? null,
    author: record?.author?.login ?? null,
    createdAt: iso(item.createdAt),
    updatedAt: iso(item.updatedAt),
  };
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

    const wanted = { ...query, projectId: project?.id, ids: query.ids?.split(",") };
    return mapPage(await pageOfItems(db, workspace.id, wanted), viewItem);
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
