import { and, asc, eq, inArray, isNotNull, isNull, lt, lte, or, type SQL, sql } from "drizzle-orm";
import type { SQLiteTable } from "drizzle-orm/sqlite-core";
import { workKind } from "../../core/forges/record.ts";
import {
  defaultRetention,
  expiredTokenDays,
  type Retention,
  receiptDays,
} from "../../core/operations/retention.ts";
import { dayMs } from "../../core/platform/time.ts";
import { occasions } from "../forges/tables.ts";
import { sparedContext } from "../ledger/packets.ts";
import type { Env } from "../platform/bindings.ts";
import type { Shelf } from "../platform/blobs.ts";
import { coolBundles, sparedBundles } from "../platform/bundles.ts";
import { commitAll, type Database, type Statement } from "../platform/database.ts";
import { auditEvents, items, receipts, tokens, workspaces } from "../platform/tables.ts";
import { sparedPacks } from "../review/examine/packs.ts";
import { addSpan, dropEmptySpans } from "../review/examine/spans.ts";
import { pruneScans } from "../review/scans/writes.ts";
import { sparedEvidence } from "../witness/evidence.ts";
import { findItems, itemsPerStep, removeItems } from "./removal.ts";
import { retentions } from "./tables.ts";

const workspacesPerSweep = 10;
const rowsPerStep = 2000;
const spansPerStep = 16;

const shelfDays: Record<Shelf, keyof Retention> = {
  sources: "sourceDays",
  checkouts: "sourceDays",
  evidence: "evidenceDays",
  context: "sourceDays",
  records: "sourceDays",
};

type Cutoff = (days: keyof Retention) => number;

function someOf(table: SQLiteTable, where: SQL | undefined): SQL {
  return sql`rowid in (select rowid from ${table} where ${where} limit ${rowsPerStep})`;
}

/** Whether more may be left. */
async function pruneRecords(env: Env, db: Database, id: string, cutoff: Cutoff): Promise<boolean> {
  const ended = sql`coalesce(${items.state} ->> '$.record.state', '') <> 'open'`;
  const idle = await findItems(
    db,
    id,
    and(
      lt(items.createdAt, cutoff("workDays")),
      lt(items.updatedAt, cutoff("workDays")),
      isNull(items.dueAt),
      inArray(items.kind, [...workKind.options, "commit", "backfill"]),
      // Open work keeps its record of what was posted on it. Supplied work is never closed.
      or(ended, eq(items.kind, "pull_request_review"), sql`instr(${items.key}, '/supplied:') > 0`),
    ),
  );
  await removeItems(env, db, idle, "retention");

  const retained = and(
    eq(occasions.workspaceId, id),
    isNotNull(occasions.record),
    lt(occasions.createdAt, cutoff("sourceDays")),
  );
  const audited = and(
    eq(auditEvents.workspaceId, id),
    lt(auditEvents.createdAt, cutoff("auditDays")),
  );
  const results = await db.batch([
    db
      .update(occasions)
      .set({ record: null, recordGone: "expired" })
      .where(someOf(occasions, retained)),
    db.delete(auditEvents).where(someOf(auditEvents, audited)),
    ...pruneScans(db, id, cutoff("workDays"), rowsPerStep),
  ]);
  return idle.length === itemsPerStep || results.some(({ meta }) => meta.changes >= rowsPerStep);
}

/** Whether more may be left. */
async function renewSpans(db: Database, id: string): Promise<boolean> {
  for (let added = 0; added < spansPerStep; added++) {
    if ((await addSpan(db, id)).meta.changes > 0) continue;
    await commitAll(db, [dropEmptySpans(db, id)]);
    return false;
  }
  return true;
}

/** Looks at one page of a workspace's blobs, and gives the key to go on from. */
async function pruneBlobs(
  env: Env,
  db: Database,
  { id, afterBlob }: { id: string; afterBlob: string | null },
  cutoff: Cutoff,
): Promise<string | null> {
  const page = await env.BLOBS.list({ prefix: `${id}/`, startAfter: afterBlob ?? undefined });
  const old = page.objects.flatMap(({ key, uploaded }) => {
    const [, shelf, digest = ""] = key.split("/");
    const days = shelfDays[shelf as Shelf];
    return days && uploaded.getTime() < cutoff(days) ? { key, digest } : [];
  });

  if (old.length > 0) {
    const digests = old.map(({ digest }) => digest);
    const lists = await Promise.all([
      sparedEvidence(db, id, digests),
      sparedContext(db, id, digests),
      sparedPacks(db, digests),
      sparedBundles(db, digests),
    ]);
    const spared = new Set(lists.flatMap((list) => [...list]));
    const doomed = old.filter(({ digest }) => !spared.has(digest)).map(({ key }) => key);
    if (doomed.length > 0) await env.BLOBS.delete(doomed);
  }
  return page.truncated ? (page.objects.at(-1)?.key ?? afterBlob) : null;
}

/** Each workspace gets one pass a day, spread over as many sweeps as it takes. */
export async function applyRetention(env: Env, db: Database, now: number): Promise<void> {
  await db.batch([
    db.delete(receipts).where(someOf(receipts, lt(receipts.createdAt, now - receiptDays * dayMs))),
    db.delete(tokens).where(someOf(tokens, lt(tokens.expiresAt, now - expiredTokenDays * dayMs))),
  ]);

  const due = await db
    .select({
      id: workspaces.id,
      settings: retentions.settings,
      afterBlob: retentions.afterBlob,
      warmFrom: retentions.warmFrom,
    })
    .from(workspaces)
    .leftJoin(retentions, eq(retentions.workspaceId, workspaces.id))
    .where(
      and(
        isNull(workspaces.deletedAt),
        lte(workspaces.createdAt, now - dayMs),
        or(isNull(retentions.dueAt), lte(retentions.dueAt, now)),
      ),
    )
    .orderBy(asc(retentions.dueAt))
    .limit(workspacesPerSweep);

  for (const workspace of due) {
    const days = { ...defaultRetention, ...workspace.settings };
    const cutoff: Cutoff = (name) => now - days[name] * dayMs;
    const more = await pruneRecords(env, db, workspace.id, cutoff);
    const afterBlob = await pruneBlobs(env, db, workspace, cutoff);
    const unspanned = await renewSpans(db, workspace.id);
    const warm = await coolBundles(env, db, workspace.id, workspace.warmFrom ?? "", now);

    const unfinished = more || afterBlob || unspanned || warm.more;
    const set = { afterBlob, warmFrom: warm.from, dueAt: unfinished ? now : now + dayMs };
    await db
      .insert(retentions)
      .values({ workspaceId: workspace.id, ...set })
      .onConflictDoUpdate({ target: retentions.workspaceId, set });
  }
}

export async function retentionOf(db: Database, workspaceId: string): Promise<Retention> {
  const row = await db
    .select()
    .from(retentions)
    .where(eq(retentions.workspaceId, workspaceId))
    .get();
  return { ...defaultRetention, ...row?.settings };
}

/** Changes the settings that are given, and brings the workspace's next pass forward. */
export function storeRetention(
  db: Database,
  workspaceId: string,
  changes: Partial<Retention>,
): Statement {
  const settings = sql`json_patch(${retentions.settings}, excluded.settings)`;
  return db
    .insert(retentions)
    .values({ workspaceId, settings: changes })
    .onConflictDoUpdate({ target: retentions.workspaceId, set: { settings, dueAt: 0 } });
}
