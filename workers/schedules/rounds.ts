import { and, asc, eq, isNull, lte } from "drizzle-orm";
import type { Env } from "../../adapters/platform/bindings.ts";
import { logFailure } from "../../adapters/platform/log.ts";
import { commandsOf } from "../../adapters/platform/objects.ts";
import type { Database } from "../../adapters/records/database.ts";
import { type Project, projects } from "../../adapters/records/projects/tables.ts";
import { type Schedule, schedules } from "../../adapters/records/schedules/tables.ts";
import { workspaces } from "../../adapters/records/workspaces/tables.ts";
import { isRefusal, type Refusal } from "../../core/api/refusal.ts";
import { type BackfillCommands, backfillAddress } from "../../core/backfills/backfill.ts";
import { workLimits } from "../../core/limits/work.ts";
import { type ScanCommands, scanAddress } from "../../core/scans/commands.ts";
import { nextRound } from "../../core/schedules/cron.ts";
import { planBackfill } from "../backfills/plan.ts";

const roundsPerSweep = 10;
const retryMs = 10 * 60_000;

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

async function runSchedule(
  env: Env,
  db: Database,
  now: number,
  due: { schedules: Schedule; projects: Project },
): Promise<void> {
  const started = await startRound(env, db, due.schedules, due.projects);
  const passing = isRefusal(started) && ["upstream", "rate_limited"].includes(started.refused);
  await db
    .update(schedules)
    .set({
      nextAt: passing ? now + retryMs : nextRound(due.schedules, now),
      lastAt: now,
      lastOutcome: isRefusal(started) ? started.detail : `Started ${started}.`,
    })
    .where(eq(schedules.id, due.schedules.id));
}

/** Rounds that were missed while the deployment was down are made up by one round, not many. */
export async function runDueSchedules(env: Env, db: Database, now: number): Promise<void> {
  const dueNow = await db
    .select()
    .from(schedules)
    .innerJoin(projects, eq(projects.id, schedules.projectId))
    .innerJoin(workspaces, eq(workspaces.id, schedules.workspaceId))
    .where(and(lte(schedules.nextAt, now), isNull(workspaces.deletedAt)))
    .orderBy(asc(schedules.nextAt))
    .limit(roundsPerSweep);

  for (const due of dueNow) {
    await runSchedule(env, db, now, due).catch((error: unknown) =>
      logFailure("schedule.failed", error, { scheduleId: due.schedules.id }),
    );
  }
}
