import { and, desc, eq, getTableColumns, inArray, isNotNull, type SQL, sql } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import { scanLimits } from "../../../core/platform/limits.ts";
import type { ScanFile } from "../../../core/review/scans/scan.ts";
import { among, type Database, type Statement } from "../../platform/database.ts";
import { type ObservationRow, observations } from "../examine/tables.ts";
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
