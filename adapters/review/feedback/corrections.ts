import { and, count, eq, gt, notExists, type SQL, sql } from "drizzle-orm";
import { iso, type Page, type PageQuery } from "../../../core/platform/api/shapes.ts";
import {
  type DisputeView,
  disputeView,
  type MarkView,
  markView,
  type NoiseView,
} from "../../../core/review/feedback/view.ts";
import {
  among,
  type Database,
  equalIfGiven,
  ownedBy,
  readPage,
  type Statement,
} from "../../platform/database.ts";
import { type ObservationRow, observations } from "../examine/tables.ts";
import { claimsOf } from "./recall.ts";
import {
  disputes,
  feedback,
  type MarkRow,
  observationMarks,
  standingExceptions,
} from "./tables.ts";

export function markOf(
  { id, workspaceId, itemId, practice, problems }: ObservationRow,
  marking: Pick<MarkRow, "reason" | "markedBy" | "createdAt">,
): MarkRow {
  const identities = problems.map(({ identity }) => identity);
  return {
    ...marking,
    observationId: id,
    workspaceId,
    itemId,
    practice,
    problems: identities,
    claims: claimsOf(problems),
  };
}

export function viewMark(row: MarkRow): MarkView {
  return markView.parse({ ...row, createdAt: iso(row.createdAt) });
}

export function findMark(db: Database, observationId: string): Promise<MarkRow | undefined> {
  return db
    .select()
    .from(observationMarks)
    .where(eq(observationMarks.observationId, observationId))
    .get();
}

export function deleteMark(db: Database, observationId: string): Statement {
  return db.delete(observationMarks).where(eq(observationMarks.observationId, observationId));
}

export function pageOfMarks(
  db: Database,
  workspaceId: string,
  withScans: boolean,
  query: PageQuery & { item?: string },
): Promise<Page<MarkRow>> {
  const ofScan = and(
    eq(observations.id, observationMarks.observationId),
    sql`${observations.path} <> ''`,
  );
  const where = and(
    withScans
      ? undefined
      : notExists(db.select({ id: observations.id }).from(observations).where(ofScan)),
    ownedBy(observationMarks.workspaceId, workspaceId, query.item),
    equalIfGiven(observationMarks.itemId, query.item),
  );
  return readPage(db, observationMarks, { where, by: ["createdAt", "observationId"] }, query);
}

export type DisputeRow = typeof disputes.$inferSelect;

/** Each with the note that it is about, and what an admin has made of it. */
export async function viewDisputes(db: Database, rows: DisputeRow[]): Promise<DisputeView[]> {
  const { severity, headline, text, url, ruling } = feedback;
  const exception = and(
    eq(standingExceptions.projectId, disputes.projectId),
    eq(standingExceptions.practice, disputes.practice),
    eq(standingExceptions.problem, disputes.problem),
  );
  const found = await db
    .select({
      id: disputes.id,
      note: { severity, headline, fullText: text, url },
      ruling,
      exceptionId: standingExceptions.id,
    })
    .from(disputes)
    .innerJoin(feedback, eq(feedback.id, disputes.feedbackId))
    .leftJoin(standingExceptions, exception)
    .where(
      among(
        disputes.id,
        rows.map(({ id }) => id),
      ),
    );
  return rows.flatMap((row) => {
    const more = found.find(({ id }) => id === row.id);
    return more ? disputeView.parse({ ...row, ...more, createdAt: iso(row.createdAt) }) : [];
  });
}

export function pageOfDisputes(
  db: Database,
  workspaceId: string,
  query: PageQuery & { item?: string },
): Promise<Page<DisputeRow>> {
  const where = and(
    ownedBy(disputes.workspaceId, workspaceId, query.item),
    equalIfGiven(disputes.itemId, query.item),
  );
  return readPage(db, disputes, { where, by: ["id"] }, query);
}

function tally(condition: SQL): SQL<number> {
  return sql<number>`count(*) filter (where ${condition})`;
}

/** How often each practice was disputed or marked incorrect, noisiest first. */
export async function noiseSince(
  db: Database,
  workspaceId: string,
  since: number,
): Promise<NoiseView[]> {
  const { practice, status, disputedAt, retractedAt, fixedAt } = feedback;
  const [pieces, marks] = await Promise.all([
    db
      .select({
        practice,
        posted: tally(sql`${status} = 'delivered'`),
        fixed: tally(sql`${status} = 'delivered' and ${fixedAt} is not null`),
        disputed: tally(sql`${disputedAt} is not null`),
        rejected: tally(sql`${status} = 'rejected'`),
        judged: tally(sql`${status} in ('delivered', 'rejected') or ${retractedAt} is not null`),
        wrong: tally(
          sql`${status} = 'rejected' or coalesce(${disputedAt}, ${retractedAt}) is not null`,
        ),
      })
      .from(feedback)
      .where(
        and(
          eq(feedback.workspaceId, workspaceId),
          sql`${feedback.destination} = 'on_work'`,
          gt(feedback.createdAt, since),
        ),
      )
      .groupBy(practice),
    db
      .select({ practice: observationMarks.practice, marked: count() })
      .from(observationMarks)
      .where(
        and(eq(observationMarks.workspaceId, workspaceId), gt(observationMarks.createdAt, since)),
      )
      .groupBy(observationMarks.practice),
  ]);

  const none = { posted: 0, fixed: 0, disputed: 0, rejected: 0, judged: 0, wrong: 0 };
  const names = new Set([...pieces, ...marks].map((row) => row.practice));
  const data = Array.from(names, (name) => {
    const { judged, wrong, ...counts } = pieces.find((row) => row.practice === name) ?? none;
    const markedIncorrect = marks.find((row) => row.practice === name)?.marked ?? 0;
    return { ...counts, practice: name, markedIncorrect, noise: judged > 0 ? wrong / judged : 0 };
  });
  return data.sort((a, b) => b.noise - a.noise || b.markedIncorrect - a.markedIncorrect);
}
