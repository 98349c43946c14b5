import { and, eq } from "drizzle-orm";
import * as z from "zod";
import { newId } from "../../adapters/platform/ids.ts";
import { readPage } from "../../adapters/records/paging.ts";
import { type Schedule, schedules } from "../../adapters/records/schedules/tables.ts";
import { mapPage, pageOf, pageQuery } from "../../core/api/page.ts";
import { isRefusal, notFound, refuse } from "../../core/api/refusal.ts";
import { displayName, iso, timestamp } from "../../core/api/shapes.ts";
import { checkTiming, nextRound } from "../../core/schedules/cron.ts";
import { admins } from "../../core/workspaces/access.ts";
import { audit } from "../api/audit.ts";
import { operation, type Subject } from "../api/operation.ts";
import { reachProject } from "../api/reach.ts";
import { runDueSchedules } from "./rounds.ts";

const timing = z.strictObject({
  covers: z.enum(["scan", "open_pull_requests", "open_issues"]).default("scan"),
  cron: displayName.describe("Five fields, such as `0 6 * * MON`."),
  timezone: displayName.default("UTC").describe("An IANA name, such as `Europe/Paris`."),
});

const scheduleView = z.object({
  ...timing.shape,
  id: z.string(),
  projectId: z.string(),
  nextAt: timestamp.nullable(),
  lastAt: timestamp.nullable(),
  lastOutcome: z.string().nullable(),
});

function viewSchedule({ workspaceId, createdAt, ...row }: Schedule): z.infer<typeof scheduleView> {
  return { ...row, nextAt: iso(row.nextAt), lastAt: iso(row.lastAt) };
}

export const createSchedule = operation({
  name: "createSchedule",
  method: "POST",
  path: "/schedules",
  summary: "Scan a project, or review its open work, on a schedule",
  access: admins,
  body: timing.extend({ project: z.string() }),
  reply: scheduleView,
  status: 201,
  async run(context) {
    const { db, workspace, now, commit } = context;
    const { project: name, ...given } = context.body;
    const project = checkTiming(given, now) ?? (await reachProject(context, name));
    if (isRefusal(project)) return project;
    if (!project.connectionId) {
      return refuse("unprocessable", "forge_unsupported", "This project has no forge to read.");
    }

    const schedule = {
      ...given,
      ...{ id: newId("sch"), workspaceId: workspace.id, projectId: project.id, createdAt: now },
      ...{ nextAt: nextRound(given, now), lastAt: null, lastOutcome: null },
    };
    const created = audit(context, "schedule.created", schedule.id, given);
    return commit([db.insert(schedules).values(schedule), created], viewSchedule(schedule));
  },
});

export const listSchedules = operation({
  name: "listSchedules",
  method: "GET",
  path: "/schedules",
  summary: "List schedules, with what each last did",
  access: admins,
  query: pageQuery,
  reply: pageOf(scheduleView),
  async run({ db, workspace, query }) {
    const where = eq(schedules.workspaceId, workspace.id);
    return mapPage(await readPage(db, schedules, { where, by: ["id"] }, query), viewSchedule);
  },
});

export const removeSchedule = operation({
  name: "removeSchedule",
  method: "DELETE",
  path: "/schedules/{schedule}",
  summary: "Remove a schedule",
  access: admins,
  reply: z.null(),
  async run(context) {
    const { db, workspace, params, commit } = context;
    const named = and(eq(schedules.id, params.schedule), eq(schedules.workspaceId, workspace.id));
    if ((await db.$count(schedules, named)) === 0) return notFound("schedule", params.schedule);

    const removed = audit(context, "schedule.removed", params.schedule);
    return commit([db.delete(schedules).where(named), removed], null);
  },
});

export const schedulesSubject: Subject = {
  title: "Schedules",
  operations: [createSchedule, listSchedules, removeSchedule],
  sweep: runDueSchedules,
};
