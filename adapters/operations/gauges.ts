import { and, eq, inArray, isNotNull, isNull, lte, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import { monthOf } from "../../core/models/budget.ts";
import { requirementCounts } from "../ledger/requirement-tables.ts";
import { poolObject } from "../models/pools.ts";
import { models, usageMonths } from "../models/tables.ts";
import { actions, offCourse } from "../outbox/tables.ts";
import type { Env } from "../platform/bindings.ts";
import { browserFaultsTotal } from "../platform/browser-faults.ts";
import type { Database } from "../platform/database.ts";
import { deadLetters, items, workspaces } from "../platform/tables.ts";
import { incomplete } from "../review/examine/reviews.ts";
import { reviews } from "../review/examine/tables.ts";
import { readRoom } from "./room.ts";

const overdueMs = 60_000;

const poolsAtMost = 100;

/** Its other members are its labels: slugs, ids and enum values, none of which needs escaping. */
type Sample = { value: number } & Record<string, unknown>;

/** The cross join makes SQLite go workspace by workspace, through each table's own index. */
function byWorkspace(
  db: Database,
  table: SQLiteTable & { workspaceId: SQLiteColumn },
  { where, state, total }: { where?: SQL; state?: SQLiteColumn; total?: SQLiteColumn },
): Promise<Sample[]> {
  const value = total ? sql<number>`sum(${total})` : sql<number>`count(*)`;
  return db
    .select({ workspace: workspaces.slug, ...(state && { state }), value })
    .from(workspaces)
    .crossJoin(table)
    .where(and(eq(table.workspaceId, workspaces.id), isNull(workspaces.deletedAt), where))
    .groupBy(workspaces.slug, ...(state ? [state] : []));
}

export interface Gauge {
  name: string;
  help: string;
  samples: Sample[];
}

async function gauge(
  name: string,
  help: string,
  counting: PromiseLike<Sample[] | number>,
): Promise<Gauge> {
  const found = await counting;
  return { name, help, samples: typeof found === "number" ? [{ value: found }] : found };
}

async function poolGauges(env: Env, db: Database): Promise<Gauge[]> {
  const ids = await db.selectDistinct({ pool: models.poolId }).from(models).limit(poolsAtMost);
  const pools = await Promise.all(
    ids.map(async ({ pool }) => ({ pool, ...(await poolObject(env, pool).status()) })),
  );

  const limits = pools.map(({ pool, limit }) => ({ pool, value: limit }));
  const inFlight = pools.map(({ pool, inFlight }) => ({ pool, value: inFlight }));
  const waiting = pools.flatMap(({ pool, waiting: bands }) =>
    Object.entries(bands).map(([band, value]) => ({ pool, band, value })),
  );
  return [
    { name: "pool_limit", help: "Calls that a pool allows at once.", samples: limits },
    { name: "pool_in_flight", help: "Calls in flight.", samples: inFlight },
    { name: "pool_waiting", help: "Calls that wait for a permit.", samples: waiting },
  ];
}

async function roomGauges(env: Env, now: number): Promise<Gauge[]> {
  const { bytes, freeBytes, fillsAt } = await readRoom(env, now);
  const fills = fillsAt ? [{ value: Math.floor(Date.parse(fillsAt) / 1000) }] : [];
  return [
    { name: "database_bytes", help: "The database's size.", samples: [{ value: bytes }] },
    { name: "database_free_bytes", help: "What it may grow by.", samples: [{ value: freeBytes }] },
    {
      name: "database_full_timestamp_seconds",
      help: "When it fills, if it grows.",
      samples: fills,
    },
  ];
}

export async function readGauges(env: Env, db: Database, now: number): Promise<Gauge[]> {
  const open = {
    where: and(incomplete, inArray(reviews.status, ["queued", "running"])),
    state: reviews.status,
  };
  const unsent = Promise.all(
    [
      and(eq(actions.status, "pending"), isNotNull(actions.nextAt)),
      and(inArray(actions.status, ["unconfirmed", "failed"]), offCourse),
    ].map((where) => byWorkspace(db, actions, { where, state: actions.status })),
  ).then((samples) => samples.flat());
  const counted = { state: requirementCounts.state, total: requirementCounts.count };
  const wholeMonth = and(eq(usageMonths.month, monthOf(now)), eq(usageMonths.projectId, ""));
  const used = { where: wholeMonth, total: usageMonths.tokens };
  const overdue = lte(items.dueAt, now - overdueMs);

  const gauges = await Promise.all([
    gauge("reviews", "Reviews that have not ended.", byWorkspace(db, reviews, open)),
    gauge("actions", "Actions that have not gone out.", unsent),
    gauge("requirements", "Requirements.", byWorkspace(db, requirementCounts, counted)),
    gauge("dead_letters", "Events that were set aside.", byWorkspace(db, deadLetters, {})),
    gauge("month_tokens", "Tokens used this month.", byWorkspace(db, usageMonths, used)),
    gauge("overdue_items", "Items over a minute past a deadline.", db.$count(items, overdue)),
    gauge("browser_faults_total", "Faults that browsers reported.", browserFaultsTotal(db)),
    poolGauges(env, db),
    roomGauges(env, now),
  ]);
  return gauges.flat();
}
