import { and, eq, inArray, isNull, lte, type SQL, sql } from "drizzle-orm";
import type { SQLiteColumn, SQLiteTable } from "drizzle-orm/sqlite-core";
import * as z from "zod";
import { requirementCounts } from "../../adapters/ledger/requirement-tables.ts";
import { poolObject } from "../../adapters/models/pools.ts";
import { models, usageMonths } from "../../adapters/models/tables.ts";
import { actions } from "../../adapters/outbox/tables.ts";
import { browserFaultsTotal } from "../../adapters/platform/browser-faults.ts";
import type { Database } from "../../adapters/platform/database.ts";
import { deadLetters, items, workspaces } from "../../adapters/platform/tables.ts";
import { reviews } from "../../adapters/review/examine/tables.ts";
import { monthOf } from "../../core/models/budget.ts";
import type { Subject } from "../console/subject.ts";
import { deploymentOperation, type Visit } from "../platform/operation.ts";

const overdueMs = 60_000;
const poolsAtMost = 100;

/** Its other members are its labels: slugs, ids and enum values, none of which needs escaping. */
type Sample = { value: number } & Record<string, unknown>;

function family(name: string, help: string, samples: Sample[]): string {
  const lines = samples.map(({ value, ...labels }) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}="${text}"`);
    return `assay_${name}${pairs.length > 0 ? `{${pairs.join()}}` : ""} ${value}\n`;
  });
  const type = name.endsWith("_total") ? "counter" : "gauge";
  return `# HELP assay_${name} ${help}\n# TYPE assay_${name} ${type}\n${lines.join("")}`;
}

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

async function poolFamilies({ env, db }: Visit): Promise<string> {
  const ids = await db.selectDistinct({ pool: models.poolId }).from(models).limit(poolsAtMost);
  const pools = await Promise.all(
    ids.map(async ({ pool }) => ({ pool, ...(await poolObject(env, pool).status()) })),
  );
  const waiting = pools.flatMap(({ pool, waiting: bands }) =>
    Object.entries(bands).map(([band, value]) => ({ pool, band, value })),
  );
  return [
    family(
      "pool_limit",
      "Calls that a pool allows at once.",
      pools.map(({ pool, limit }) => ({ pool, value: limit })),
    ),
    family(
      "pool_in_flight",
      "Calls in flight.",
      pools.map(({ pool, inFlight }) => ({ pool, value: inFlight })),
    ),
    family("pool_waiting", "Calls that wait for a permit.", waiting),
  ].join("");
}

async function exposition(visit: Visit): Promise<string> {
  const { db, now } = visit;
  const gather = async (name: string, help: string, samples: Promise<Sample[] | number>) => {
    const found = await samples;
    return family(name, help, typeof found === "number" ? [{ value: found }] : found);
  };
  const openReviews = inArray(reviews.status, ["queued", "running"]);
  const openActions = inArray(actions.status, ["pending", "unconfirmed", "failed"]);
  const thisMonth = eq(usageMonths.month, monthOf(now));
  const overdue = lte(items.dueAt, now - overdueMs);
  const counted = { state: requirementCounts.state, total: requirementCounts.count };

  const families = await Promise.all([
    gather(
      "reviews",
      "Reviews that have not ended.",
      byWorkspace(db, reviews, { where: openReviews, state: reviews.status }),
    ),
    gather(
      "actions",
      "Actions that have not gone out.",
      byWorkspace(db, actions, { where: openActions, state: actions.status }),
    ),
    gather("requirements", "Requirements.", byWorkspace(db, requirementCounts, counted)),
    gather("dead_letters", "Events that were set aside.", byWorkspace(db, deadLetters, {})),
    gather(
      "month_tokens",
      "Tokens used this month.",
      byWorkspace(db, usageMonths, { where: thisMonth, total: usageMonths.tokens }),
    ),
    gather(
      "overdue_items",
      "Items over a minute past a deadline.",
      Promise.resolve(db.$count(items, overdue)),
    ),
    gather("browser_faults_total", "Faults that browsers reported.", browserFaultsTotal(db)),
    poolFamilies(visit),
  ]);
  return families.join("");
}

export const getMetrics = deploymentOperation({
  name: "getMetrics",
  method: "GET",
  path: "/metrics",
  summary: "Read the deployment's gauges, in Prometheus's text format",
  access: "operator",
  download: "text/plain",
  reply: z.instanceof(Response),
  async run(visit) {
    const headers = { "content-type": "text/plain; version=0.0.4; charset=utf-8" };
    return new Response(await exposition(visit), { headers });
  },
});

export const metricsSubject: Subject = { title: "Metrics", operations: [getMetrics] };
