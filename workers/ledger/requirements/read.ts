import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { requirements } from "../../../adapters/ledger/requirement-tables.ts";
import { reasonOfVerdict } from "../../../adapters/ledger/requirements.ts";
import { roomFor } from "../../../adapters/ledger/room.ts";
import { readPage } from "../../../adapters/platform/database.ts";
import { itemEvents } from "../../../adapters/platform/tables.ts";
import { readDoor, readDossier } from "../../../adapters/witness/doors.ts";
import { ownObstacles } from "../../../core/ledger/requirements/readiness.ts";
import {
  type Requirement,
  requirementState,
  station,
  stationOf,
} from "../../../core/ledger/requirements/requirement.ts";
import {
  requirementSummary,
  requirementView,
  summariseRequirement,
  viewRequirement,
} from "../../../core/ledger/requirements/views.ts";
import { type Reason, reason } from "../../../core/ledger/runners.ts";
import { actor, authors } from "../../../core/platform/access.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import {
  iso,
  mapPage,
  type Page,
  type PageQuery,
  pageOf,
  pageQuery,
  timestamp,
  writeCursor,
} from "../../../core/platform/api/shapes.ts";
import { doorView } from "../../../core/witness/door/door.ts";
import { operation, type Scope } from "../../platform/operation.ts";
import { routesOf } from "../runners/runners.ts";
import { projectFilter, reachRequirement } from "./reach.ts";

async function whyWaiting(scope: Scope, requirement: Requirement): Promise<Reason[]> {
  const own = ownObstacles(requirement);
  if (requirement.state === "implemented" && scope.caller.kind === "member") {
    const missing = (await readDossier(scope.db, requirement.id))?.missing ?? [];
    return [...own, ...missing.map((detail) => ({ code: "door_waits", detail }))];
  }
  if (requirement.state !== "approved") return own;

  const [room, routes] = await Promise.all([
    roomFor(scope.db, requirement),
    routesOf(scope, requirement),
  ]);
  const live = routes.filter(({ reasons }) => reasons[0]?.code !== "profile_expired");
  const declared = live.filter(({ runner }) => runner !== null);
  const deciding = declared.length > 0 ? declared : live;
  const against = deciding.map(
    ({ runner, reasons }) => `${runner ?? "undeclared"}: ${reasons[0]?.detail}`,
  );
  const unrouted = deciding.some(({ eligible }) => eligible)
    ? []
    : [{ code: "no_eligible_runner", detail: `No runner can take it. ${against.join(" ")}` }];
  return [...own, ...room.obstacles, ...unrouted];
}

export const getRequirement = operation({
  name: "getRequirement",
  method: "GET",
  path: "/requirements/{requirement}",
  summary: "Read a requirement, with why it is not being handed out",
  access: [...authors, "runner"],
  reply: requirementView.extend({
    waiting: z
      .array(reason)
      .describe(
        "Empty when the next claim could take it. `door_waits` is what keeps its door shut.",
      ),
    door: doorView.nullable().describe("Set while the requirement waits on a judge."),
  }),
  async run(context) {
    const found = await reachRequirement(context, context.params.requirement);
    if (isRefusal(found)) return found;

    const { requirement } = found;
    const atDoor = requirement.state === "validating" && context.caller.kind === "member";
    const door = atDoor ? await readDoor(context.db, requirement.id) : null;
    const waiting = await whyWaiting(context, requirement);
    const refusal = await reasonOfVerdict(context.db, requirement.refusedIn);
    return { ...viewRequirement(requirement), waiting, refusal, door };
  },
});

export const listRequirements = operation({
  name: "listRequirements",
  method: "GET",
  path: "/requirements",
  summary: "List requirements, newest first",
  access: [...authors, "runner"],
  query: pageQuery.extend({
    project: z.string().optional(),
    state: requirementState.optional(),
    station: station.optional(),
  }),
  reply: pageOf(requirementSummary),
  async run(context) {
    const { db, workspace, query } = context;
    const projectId = await projectFilter(context, query.project);
    if (isRefusal(projectId)) return projectId;

    const states = requirementState.options.filter(
      (state) =>
        (query.state ?? state) === state &&
        (query.station ?? stationOf[state]) === stationOf[state],
    );
    const within = projectId
      ? eq(requirements.projectId, projectId)
      : eq(requirements.workspaceId, workspace.id);
    const filters =
      query.state || query.station
        ? states.map((state) => eq(requirements.state, state))
        : [undefined];
    const pages = await Promise.all(
      filters.map((filter) =>
        readPage(db, requirements, { where: and(within, filter), by: ["createdAt", "id"] }, query),
      ),
    );
    return mapPage(merged(pages, query), summariseRequirement);
  },
});

/** An index gives one state in order. A station of two states is read as two pages, and merged. */
function merged<Row extends { createdAt: number; id: string }>(
  pages: Page<Row>[],
  { limit }: PageQuery,
): Page<Row> {
  const rows = pages
    .flatMap(({ data }) => data)
    .sort((a, b) => b.createdAt - a.createdAt || (a.id < b.id ? 1 : -1));
  const data = rows.slice(0, limit);
  const last = rows.length > limit || pages.some(({ next }) => next) ? data.at(-1) : undefined;
  return { data, next: last ? writeCursor([last.createdAt, last.id]) : null };
}

export const eventView = z.object({
  sequence: z.int(),
  name: z.string(),
  data: z.unknown(),
  actor: actor.nullable(),
  createdAt: timestamp,
});

export function viewEvent(event: typeof itemEvents.$inferSelect): z.infer<typeof eventView> {
  const { sequence, name, data, createdAt } = event;
  return { sequence, name, data, actor: event.actor, createdAt: iso(createdAt) };
}

export const listRequirementEvents = operation({
  name: "listRequirementEvents",
  method: "GET",
  path: "/requirements/{requirement}/events",
  summary: "Read a requirement's event log, oldest first",
  access: authors,
  query: pageQuery,
  reply: pageOf(eventView),
  async run(context) {
    const found = await reachRequirement(context, context.params.requirement);
    if (isRefusal(found)) return found;

    const listing = { where: eq(itemEvents.itemId, found.row.itemId), by: ["sequence" as const] };
    const page = await readPage(
      context.db,
      itemEvents,
      { ...listing, oldestFirst: true },
      context.query,
    );
    return mapPage(page, viewEvent);
  },
});
