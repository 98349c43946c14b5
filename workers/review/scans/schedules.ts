import * as z from "zod";
import type { Env } from "../../../adapters/platform/bindings.ts";
import {
  type Database,
  deleteOwned,
  findOwned,
  listOwned,
} from "../../../adapters/platform/database.ts";
import { newId } from "../../../adapters/platform/ids.ts";
import { logFailure } from "../../../adapters/platform/log.ts";
import { commandsOf } from "../../../adapters/platform/objects.ts";
import {
  type DueSchedule,
  dueSchedules,
  updateSchedule,
} from "../../../adapters/review/scans/scans.ts";
import { type Schedule, schedules } from "../../../adapters/review/scans/tables.ts";
import type { Project } from "../../../adapters/workspaces/tables.ts";
import { admins } from "../../../core/platform/access.ts";
import { isRefusal, notFound, type Refusal, refuse } from "../../../core/platform/api/refusal.ts";
import {
  displayName,
  iso,
  mapPage,
  pageOf,
  pageQuery,
  timestamp,
} from "../../../core/platform/api/shapes.ts";
import { workLimits } from "../../../core/platform/limits.ts";
import { minuteMs } from "../../../core/platform/time.ts";
import { type BackfillCommands, backfillAddress } from "../../../core/review/intake/backfill.ts";
import { type ScanCommands, scanAddress } from "../../../core/review/scans/commands.ts";
import { checkTiming, nextRound } from "../../../core/review/scans/cron.ts";
import type { Subject } from "../../console/subject.ts";
import { audit, operation } from "../../platform/operation.ts";
import { reachProject } from "../../workspaces/reach.ts";
import { planBackfill } from "../intake/backfills.ts";

const roundsPerSweep = 10;
const retryMs = 10 * minuteMs;

/** Starts one round, and gives the id of what it started. Doing it twice starts nothing more. */
async function startRound(
  env: Env,
  db: Database,
  { id, covers, nextAt }: Schedule,
  project: Project,
): Promise<string | Refusal> {
  const place = { workspaceId: project.workspaceId, projectId: project.id };
  if (covers === "scan") {
    const send = commandsOf<ScanCommands>(env, scanAddress(place));
    const scan = await send("startScan", { origin: "schedule" });
    return isRefusal(scan) ? scan : scan.scanId;
  }

  const kind = covers === "open_issues" ? "issue" : "pull_request";
  const query = { kind, state: "open" } as const;
  const plan = await planBackfill(env, db, project, query, workLimits.backfillItems);
  if (isRefusal(plan)) return plan;
  const send = commandsOf<BackfillCommands>(env, backfillAddress(place, `${id}/${nextAt}`));
  return (await send("plan", { ...plan, origin: "schedule" })).id;
}

async function runSchedule(env: Env, db: Database, now: number, due: DueSchedule): Promise<void> {
  const started = await startRound(env, db, due.schedules, due.projects);
  const passing = isRefusal(started) && ["upstream", "rate_limited"].includes(started.refused);
  await updateSchedule(db, due.schedules.id, {
    nextAt: passing ? now + retryMs : nextRound(due.schedules, now),
    lastAt: now,
    lastOutcome: isRefusal(started) ? started.detail : `Started ${started}.`,
  });
}

/** Rounds that were missed while the deployment was down are made up by one round, not many. */
async function runDueSchedules(env: Env, db: Database, now: number): Promise<void> {
  for (const due of await dueSchedules(db, now, roundsPerSweep)) {
    await runSchedule(env, db, now, due).catch((error: unknown) =>
      logFailure("schedule.failed", error, { scheduleId: due.schedules.id }),
    );
  }
}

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
  rules: [
    "`cron` is a cron expression that comes at most once an hour.",
    "`timezone` is an IANA name, such as Europe/Paris.",
  ],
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
      id: newId("sch"),
      workspaceId: workspace.id,
      projectId: project.id,
      createdAt: now,
      nextAt: nextRound(given, now),
      lastAt: null,
      lastOutcome: null,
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
    return mapPage(await listOwned(db, schedules, workspace.id, query), viewSchedule);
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
    const schedule = await findOwned(db, schedules, workspace.id, params.schedule);
    if (!schedule) return notFound("schedule", params.schedule);

    const removed = audit(context, "schedule.removed", params.schedule);
    return commit([deleteOwned(db, schedules, workspace.id, schedule.id), removed], null);
  },
});

export const schedulesSubject: Subject = {
  title: "Schedules",
  operations: [createSchedule, listSchedules, removeSchedule],
  sweep: runDueSchedules,
};
