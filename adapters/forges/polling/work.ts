import { and, eq, lt } from "drizzle-orm";
import type { WorkName, WorkPage, WorkQuery } from "../../../core/forges/forge.ts";
import { actionFor, type PollMark } from "../../../core/forges/polling.ts";
import { addressOfRecord, type WorkRecord, workEvent } from "../../../core/forges/record.ts";
import {
  changeBetween,
  changeOfUnseen,
  type KnownWork,
  type KnownWorkCommands,
  type Revision,
  revisionOf,
  sameRevision,
} from "../../../core/forges/revision.ts";
import type { AddressedEvent } from "../../../core/forges/webhooks.ts";
import { itemIdOf } from "../../../core/platform/item.ts";
import { forgeLimits, pollingLimits } from "../../../core/platform/limits.ts";
import { among, insertRows } from "../../platform/database.ts";
import { findItem } from "../../platform/items.ts";
import { commandsOf } from "../../platform/objects.ts";
import { occasions, type PolledWork, polledWork } from "../tables.ts";
import { ifShown, type Look, need } from "./look.ts";
import { missedComments, missedReviews } from "./talk.ts";

type Kind = WorkName["kind"];
type Listed = WorkRecord & WorkName;

/** A forge's replicas may show a change a little after the time that they stamp on it. */
const overlapMs = 60_000;
const baselineIssuePages = 10;

/** Reads past `pages` while it has found nothing: GitHub's pages of issues may hold only pulls. */
async function listAll({ forge }: Look, query: WorkQuery, pages: number): Promise<Listed[]> {
  const byNumber = new Map<number | null, WorkRecord>();
  for (let page: number | null = 1; page !== null; ) {
    if (page > (byNumber.size === 0 ? forgeLimits.pages : pages)) break;
    const { records, nextPage }: WorkPage = await need(forge.listWork({ ...query, page }));
    for (const record of records) byNumber.set(record.number, record);
    page = nextPage;
  }
  return ([...byNumber.values()] as Listed[]).toSorted((a, b) => a.updatedAt - b.updatedAt);
}

function rowOf({ place, now }: Look, record: Listed, before?: PolledWork): PolledWork {
  const { kind, number, state, updatedAt } = record;
  // More may happen within the second of its stamp, so a fresh change is looked into once more.
  const revision = {
    ...revisionOf(record),
    updatedAt: updatedAt - (Math.abs(now - updatedAt) < 2000 ? 1 : 0),
  };
  const { pushedAt = null, checks = null, checkedAt = null } = before ?? {};
  const closedAt = state === "open" ? null : updatedAt;
  return { ...place, kind, number, revision, closedAt, pushedAt, checks, checkedAt };
}

function store({ db, place, statements }: Look, kind: Kind, rows: PolledWork[]): void {
  const numbers = rows.map(({ number }) => number);
  const ours = and(eq(polledWork.projectId, place.projectId), eq(polledWork.kind, kind));
  statements.push(
    db.delete(polledWork).where(and(ours, among(polledWork.number, numbers))),
    ...insertRows(db, polledWork, rows),
  );
}

function report(
  { result }: Look,
  { kind, number, title, url }: Listed,
  event: string | null,
): void {
  result.changes.push({ kind, number, title, url, event, action: actionFor(event) });
}

/**
 * The work as it was last offered to its item for review. A silent request, such as a backfill's,
 * brings the item a newer record without that, so the record alone would hide a missed push or end.
 * `wasOpen` keeps an old end, whose occasion retention has removed, from being told again.
 */
async function itemRevision(
  { env, db, place }: Look,
  listed: Listed,
  wasOpen: boolean,
): Promise<Revision | null> {
  const address = addressOfRecord(place, listed);
  const find = () => findItem(db, place.workspaceId, itemIdOf(address));
  if (!(await find())) return null;

  // Any command has the item absorb the webhooks that still wait in its inbox.
  await commandsOf<KnownWorkCommands>(env, address)("currentRecord", null);
  const { record, offered } = ((await find())?.state ?? {}) as Partial<KnownWork>;
  if (!record || !offered) return null;

  const { state } = record;
  const ours = eq(occasions.itemId, itemIdOf(address));
  const untold =
    wasOpen &&
    state !== "open" &&
    (await db.$count(occasions, and(ours, eq(occasions.name, state)))) === 0;
  const draft = offered.draft || record.draft;
  return { ...revisionOf(record), ...offered, draft, state: untold ? "open" : state };
}

const newest = (values: number[]): number => values.reduce((a, b) => Math.max(a, b), 0);

/** Notes how things stand and starts nothing, so that connecting never reviews all that is open. */
export async function recordBaseline(look: Look, kind: Kind): Promise<PollMark> {
  const latest = await listAll(look, { kind, state: "all" }, 1);
  const pages = kind === "issue" ? baselineIssuePages : forgeLimits.pages;
  const open = await listAll(look, { kind, state: "open" }, pages);
  for (const record of open) report(look, record, null);

  const all = [...new Map([...latest, ...open].map((record) => [record.number, record])).values()];
  const rows = all.map((record) => rowOf(look, record));
  store(look, kind, rows);
  const reachedAt = newest(latest.map(({ updatedAt }) => updatedAt));
  return {
    baselineAt: Math.max(reachedAt, look.now - overlapMs),
    reachedAt,
    highestNumber: newest(all.map(({ number }) => number)),
  };
}

/** Finds what one piece of work's item has missed, and gives the row that says so much is done. */
async function lookInto(
  look: Look,
  listed: Listed,
  seen: PolledWork | undefined,
  mark: PollMark,
): Promise<PolledWork> {
  const wasOpen = seen ? seen.revision.state === "open" : listed.number > mark.highestNumber;
  const told = await itemRevision(look, listed, wasOpen);
  const known = told && told.updatedAt >= (seen?.revision.updatedAt ?? 0) ? told : seen?.revision;
  const nameOf = (record: WorkRecord) =>
    known ? changeBetween(known, revisionOf(record)) : changeOfUnseen(record, mark.highestNumber);

  // A list leaves out some of the record, such as who merged.
  const full = nameOf(listed) === null ? null : await ifShown(look.forge.work(listed));
  const record = { ...listed, ...full } as Listed;
  const name = full && nameOf(full);
  const events: AddressedEvent[] = [];
  if (name && (told || name !== "updated")) {
    const change = name === "pushed" ? { record, previousHead: known?.head } : { record };
    events.push({ kind: record.kind, name: `${record.number}`, event: workEvent(name, change) });
  }

  const unseenSince = record.number > mark.highestNumber ? 0 : mark.reachedAt - overlapMs;
  const since = Math.max(seen?.revision.updatedAt ?? unseenSince, mark.baselineAt + 1);
  events.push(...(await missedComments(look, record, since)));
  if (record.kind === "pull_request") events.push(...(await missedReviews(look, record, since)));
  look.events.push(...events);
  for (const { event } of events) report(look, record, event.name);

  const row = rowOf(look, record, seen);
  if (record.state !== "open") return { ...row, pushedAt: null };
  const pushed = record.head !== null && record.head !== seen?.revision.head;
  return pushed ? { ...row, pushedAt: look.now, checks: null, checkedAt: null } : row;
}

/** Deals with changes oldest first, moving `mark` on as it goes, so a failure loses no progress. */
export async function catchUp(look: Look, kind: Kind, mark: PollMark): Promise<void> {
  const { db, place, statements } = look;
  const from = { ...mark };
  const updatedSince = Math.max(from.reachedAt - overlapMs, 0);
  const listed = await listAll(look, { kind, state: "all", updatedSince }, forgeLimits.pages);

  const ours = and(eq(polledWork.projectId, place.projectId), eq(polledWork.kind, kind));
  const numbers = listed.map(({ number }) => number);
  const rows = await db
    .select()
    .from(polledWork)
    .where(and(ours, among(polledWork.number, numbers)));
  const seen = new Map(rows.map((row) => [row.number, row]));
  const changed = listed.filter((record) => {
    const row = seen.get(record.number);
    return !row || !sameRevision(row.revision, revisionOf(record));
  });

  for (const record of changed.slice(0, pollingLimits.changesPerPoll)) {
    store(look, kind, [await lookInto(look, record, seen.get(record.number), from)]);
    mark.reachedAt = Math.max(mark.reachedAt, record.updatedAt);
  }
  if (changed.length > pollingLimits.changesPerPoll) look.result.more = true;
  else mark.highestNumber = newest([mark.highestNumber, ...numbers]);
  statements.push(
    db.delete(polledWork).where(and(ours, lt(polledWork.closedAt, updatedSince - 1))),
  );
}
