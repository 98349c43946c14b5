import { and, desc, eq, getTableColumns, inArray, isNotNull, lt, type SQL, sql } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import { scanLimits } from "../../../core/platform/limits.ts";
import type { ScanFile } from "../../../core/review/scans/scan.ts";
import { among, type Database, type Statement, someRows } from "../../platform/database.ts";
import { tombstones } from "../../platform/tables.ts";
import { type ObservationRow, observations, reviews } from "../examine/tables.ts";
import { observationMarks } from "../feedback/tables.ts";
import { scanFiles, scans } from "./tables.ts";

// A scan writes thousands of rows at once, and D1 binds 100 values a statement. So rows go as JSON.

const parameterCharacters = 500_000;

/** A select list for `table`: the `fixed` values, and the rest from the JSON object in `row.value`. */
function columnsFromJson(table: SQLiteTable, fixed: Record<string, unknown>): SQL {
  const columns = Object.keys(getTableColumns(table)).map((name) =>
    name in fixed ? sql`${fixed[name]}` : sql.raw(`row.value ->> '$.${name}'`),
  );
  return sql.join(columns, sql`, `);
}

function jsonLists(rows: unknown[]): string[] {
  const lists: string[][] = [];
  let left = 0;
  for (const json of rows.map((row) => JSON.stringify(row))) {
    if (json.length > left) {
      lists.push([]);
      left = parameterCharacters;
    }
    lists.at(-1)?.push(json);
    left -= json.length;
  }
  return lists.map((list) => `[${list.join()}]`);
}

export function storeScanFiles(
  db: Database,
  scan: { workspaceId: string; scanId: string },
  files: ScanFile[],
): Statement[] {
  const changing = ["state", "reason", "entries", "problems", "staged"];
  const set = Object.fromEntries(changing.map((name) => [name, sql.raw(`excluded.${name}`)]));
  return jsonLists(files).map((list) =>
    db
      .insert(scanFiles)
      .select(
        sql`select ${columnsFromJson(scanFiles, scan)} from json_each(${list}) as row where true`,
      )
      .onConflictDoUpdate({ target: [scanFiles.scanId, scanFiles.path], set }),
  );
}

type Shared = Pick<
  ObservationRow,
  "workspaceId" | "projectId" | "itemId" | "reviewId" | "epoch" | "version" | "createdAt"
>;

/** Makes every staged observation real, and withholds the files that were never reached. */
export function sealScanFiles(
  db: Database,
  shared: Shared,
  unreachedReason: string | null,
): Statement[] {
  const own = eq(scanFiles.scanId, shared.reviewId);
  const columns = columnsFromJson(observations, { ...shared, path: scanFiles.path });
  return [
    db
      .insert(observations)
      .select(
        sql`select ${columns} from ${scanFiles}, json_each(${scanFiles.staged}) as row where ${own}`,
      ),
    db
      .update(scanFiles)
      .set({ staged: null })
      .where(and(own, isNotNull(scanFiles.staged))),
    db
      .update(scanFiles)
      .set({ state: "withheld", reason: unreachedReason })
      .where(and(own, eq(scanFiles.state, "queued"))),
  ];
}

export async function dropOldInventories(db: Database, projectId: string): Promise<Statement[]> {
  const old = await db
    .select({ id: scans.id })
    .from(scans)
    .where(and(eq(scans.projectId, projectId), eq(scans.inventoryKept, true)))
    .orderBy(desc(scans.id))
    .limit(2)
    .offset(scanLimits.inventoriesKept);
  const ids = old.map(({ id }) => id);
  if (ids.length === 0) return [];
  return [
    db.delete(scanFiles).where(among(scanFiles.scanId, ids)),
    db.update(scans).set({ inventoryKept: false }).where(inArray(scans.id, ids)),
  ];
}

/**
 * Removes some of what scans that ended before `cutoff` and have lost their inventories observed,
 * then each such scan that has nothing left. What a kept inventory reuses stays, as does what is
 * marked. A scan that is running may have read any observation to reuse, so its project waits.
 */
export function pruneScans(
  db: Database,
  workspaceId: string,
  cutoff: number,
  limit: number,
): Statement[] {
  const running = sql`select 1 from ${reviews} as other where other.item_id = ${reviews.itemId} and other.ended_at is null`;
  const old = db
    .select({ id: scans.id })
    .from(scans)
    .innerJoin(reviews, eq(reviews.id, scans.id))
    .where(
      and(
        eq(scans.workspaceId, workspaceId),
        eq(scans.inventoryKept, false),
        lt(reviews.endedAt, cutoff),
        sql`not exists (${running})`,
      ),
    );
  const reused = sql`select coalesce(entry.value ->> 'observationId', '')
    from ${scans} cross join ${scanFiles} cross join json_each(${scanFiles.entries}) as entry
    where ${scans.workspaceId} = ${workspaceId} and ${scanFiles.scanId} = ${scans.id}`;
  const marked = sql`select 1 from ${observationMarks} where ${observationMarks.observationId} = ${observations.id}`;
  const unwanted = and(
    inArray(observations.reviewId, old),
    sql`${observations.id} not in (${reused}) and not exists (${marked})`,
  );
  const emptied = and(
    inArray(reviews.id, old),
    sql`not exists (select 1 from ${observations} where ${observations.reviewId} = ${reviews.id})`,
  );
  const stones = sql`select ${workspaceId}, ${reviews.id}, 'retention', ${Date.now()} from ${reviews} where ${emptied}`;
  return [
    db.delete(observations).where(someRows(db, observations.id, unwanted, limit)),
    db.insert(tombstones).select(stones).onConflictDoNothing(),
    db.delete(reviews).where(emptied),
  ];
}
