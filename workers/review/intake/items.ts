import * as z from "zod";
import {
  fatesOf,
  listedKinds,
  pageOfEvents,
  pageOfItems,
  reachItem,
} from "../../../adapters/forges/items.ts";
import type { Database } from "../../../adapters/platform/database.ts";
import type { ItemEventRow, ItemRow } from "../../../adapters/platform/tables.ts";
import { newestReview } from "../../../adapters/review/examine/reviews.ts";
import type { ReviewRow } from "../../../adapters/review/examine/tables.ts";
import { whyPosted } from "../../../adapters/review/feedback/feedback.ts";
import { occasionReasons, workKind } from "../../../core/forges/record.ts";
import { actor, authors } from "../../../core/platform/access.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { iso, mapPage, pageOf, pageQuery, timestamp } from "../../../core/platform/api/shapes.ts";
import { mask } from "../../../core/platform/masking/masking.ts";
import { explain } from "../../../core/review/examine/admission/reasons.ts";
import { reviewView, viewReview } from "../../../core/review/examine/views.ts";
import { postingView } from "../../../core/review/feedback/view.ts";
import type { StoredWork } from "../../../core/review/intake/state.ts";
import { operation } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";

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
function workStateOf({ kind, state }: ItemRow): StoredWork | null {
  return workKind.safeParse(kind).success ? (state as StoredWork | null) : null;
}

function viewItem(item: ItemRow): z.infer<typeof itemView> {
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

export const eventView = z
  .object({
    id: z.string(),
    itemId: z.string(),
    itemKind: z.string(),
    sequence: z.int(),
    name: z.string(),
    data: z.unknown(),
    actor: actor.nullable(),
    status: z
      .enum(["waiting", "reviewed", "withheld"])
      .nullable()
      .describe("Null for an event that is no occasion for a review."),
    reason: z.string().nullable(),
    explanation: z.string().nullable(),
    reviewId: z.string().nullable(),
    createdAt: timestamp,
  })
  .meta({ id: "Event" });

/** Events with what became of each. */
async function viewEvents(
  db: Database,
  events: ItemEventRow[],
): Promise<z.infer<typeof eventView>[]> {
  const byEvent = await fatesOf(db, events);

  return events.map(({ workspaceId, deliveryId, createdAt, ...event }) => {
    const fate = byEvent.get(event.id) ?? { status: null, reason: null, reviewId: null };
    const explanation = fate.reason && occasionReasons[fate.reason];
    return { ...event, ...fate, explanation, createdAt: iso(createdAt) };
  });
}

export const listEvents = operation({
  name: "listEvents",
  method: "GET",
  path: "/events",
  summary: "List items' events, newest first, with what became of each",
  access: authors,
  query: pageQuery.extend({ item: z.string().optional() }),
  reply: pageOf(eventView),
  async run({ env, db, workspace, query }) {
    const page = await pageOfEvents({ env, db }, workspace.id, query);
    return { data: await viewEvents(db, page.data), next: page.next };
  },
});

const eventsShown = 25;

const answer = z.object({
  stage: z.enum(["event", "review", "practice"]),
  reason: z.string(),
  explanation: z.string(),
  practice: z.string().optional(),
  until: timestamp.optional().describe("When the wait ends, if that is known."),
});
type Answer = z.infer<typeof answer>;

function eventAnswers(events: z.infer<typeof eventView>[], state: StoredWork | null): Answer[] {
  const newest = events.find(({ status }) => status !== null);
  if (!newest) {
    const explanation = "No event that starts a review has reached this item.";
    return [{ stage: "event", reason: "no_occasion", explanation }];
  }
  if (!newest.reason || !newest.explanation) return [];

  const closesAt = newest.reason === "quiet_window" ? state?.window?.closesAt : undefined;
  const { reason, explanation } = newest;
  return [{ stage: "event", reason, explanation, ...(closesAt && { until: iso(closesAt) }) }];
}

function reviewAnswers(review: ReviewRow, state: StoredWork | null): Answer[] {
  const said = (reason: string, detail: string | null) => ({
    reason,
    explanation: detail || explain(reason).sentence,
  });
  const retryAt = state?.review?.phase === "waiting" ? { until: iso(state.review.at) } : {};
  const { stopReason, stopDetail, practices } = review;

  return [
    ...(stopReason
      ? [{ stage: "review" as const, ...said(stopReason, stopDetail), ...retryAt }]
      : []),
    ...practices.flatMap(({ practice, reason, detail }) =>
      reason ? { stage: "practice" as const, practice, ...said(reason, detail) } : [],
    ),
  ];
}

export const explainItem = operation({
  name: "explainItem",
  method: "GET",
  path: "/items/{item}/why",
  summary: "Say why an item was not reviewed, or not posted on",
  access: authors,
  reply: z.object({
    item: itemView,
    answers: z.array(answer).describe("Why the newest event, its review or a practice stopped."),
    review: z.union([reviewView, z.null()]),
    events: z.array(eventView),
    posting: postingView,
  }),
  reach: (context) => reachItem(context, context.params.item),
  async run(context, item) {
    const { db } = context;
    const [{ data: logged }, review] = await Promise.all([
      pageOfEvents(context, item.workspaceId, { item: item.id, limit: eventsShown }),
      newestReview(db, item.id),
    ]);
    const [events, posting] = await Promise.all([
      viewEvents(db, logged),
      whyPosted(db, context.workspace, item.id),
    ]);
    const state = workStateOf(item);

    const answers = [
      ...eventAnswers(events, state),
      ...(review ? reviewAnswers(review, state) : []),
    ];
    return {
      item: viewItem(item),
      answers,
      review: review ? viewReview(review) : null,
      events,
      posting,
    };
  },
});
