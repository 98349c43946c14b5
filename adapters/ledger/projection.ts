import { and, eq, sql } from "drizzle-orm";
import { type Attempt, failureFingerprint } from "../../core/ledger/attempts/attempt.ts";
import { attemptsChanged } from "../../core/ledger/attempts/lifecycle.ts";
import type { RequirementEvent } from "../../core/ledger/requirements/events.ts";
import { demandOf, ownObstacles } from "../../core/ledger/requirements/readiness.ts";
import { holdsScope, type Requirement } from "../../core/ledger/requirements/requirement.ts";
import { locksOf } from "../../core/ledger/requirements/scope.ts";
import { type Database, insertRows, type Statement } from "../platform/database.ts";
import { attachedContexts, attempts, failures } from "./attempt-tables.ts";
import {
  approvals,
  dependencies,
  type RequirementRow,
  requirements,
  scopeHolds,
} from "./requirement-tables.ts";

export interface Place {
  db: Database;
  workspaceId: string;
  itemId: string;
}

export function rowOf(requirement: Requirement): Omit<RequirementRow, "workspaceId" | "itemId"> {
  const { id, projectId, number, key, state, version, authorId, words, epoch } = requirement;
  const { settled, declaredTokens, createdAt, updatedAt } = requirement;
  return {
    id,
    projectId,
    number,
    key,
    state,
    version,
    authorId,
    ...requirement.filing,
    title: words.title,
    scopeKeys: words.scopeKeys,
    locks: locksOf(words.scopeKeys),
    ...demandOf(requirement),
    stacking: requirement.envelope.stacking,
    offered: ownObstacles(requirement).length === 0,
    attemptId: requirement.attempt?.id ?? null,
    failure: requirement.failure?.category ?? null,
    epoch,
    settled,
    declaredTokens,
    createdAt,
    updatedAt,
  };
}

function changedFields<Row extends object>(before: Row, after: Row): Partial<Row> {
  const changed = (Object.keys(after) as (keyof Row)[]).filter(
    (name) => JSON.stringify(before[name]) !== JSON.stringify(after[name]),
  );
  return Object.fromEntries(changed.map((name) => [name, after[name]])) as Partial<Row>;
}

function storeDependencies({ db, workspaceId }: Place, { id, words }: Requirement): Statement[] {
  const rows = words.dependencies.map((dependsOnId) => ({
    workspaceId,
    requirementId: id,
    dependsOnId,
  }));
  return insertRows(db, dependencies, rows);
}

export function projectCreation(place: Place, requirement: Requirement): Statement[] {
  const { db, workspaceId, itemId } = place;
  const row = db.insert(requirements).values({ ...rowOf(requirement), workspaceId, itemId });
  return [row, ...storeDependencies(place, requirement)];
}

/** A start is an insert even for a queued attempt, since the triggers that admit it watch inserts. */
function storeAttempt(
  { db, workspaceId }: Place,
  before: Requirement,
  attempt: Attempt,
): Statement {
  const earlier = [before.attempt, ...before.queued].find((each) => each?.id === attempt.id);
  const starts = attempt.status === "running" && earlier?.status !== "running";
  const changes = { head: attempt.head, ...changedFields(earlier ?? attempt, attempt) };
  if (earlier && !starts)
    return db.update(attempts).set(changes).where(eq(attempts.id, attempt.id));

  const row = { ...attempt, workspaceId, projectId: before.projectId, requirementId: before.id };
  return db.insert(attempts).values(row).onConflictDoUpdate({ target: attempts.id, set: changes });
}

function storeHolds(
  { db, workspaceId }: Place,
  before: Requirement,
  after: Requirement,
): Statement[] {
  if (holdsScope(before) === holdsScope(after)) return [];
  if (holdsScope(before))
    return [db.delete(scopeHolds).where(eq(scopeHolds.requirementId, after.id))];

  const { id: requirementId, projectId, words, attempt } = after;
  const holder = { workspaceId, projectId, requirementId, stack: attempt?.stack ?? [] };
  const rows = locksOf(words.scopeKeys).map((lock) => ({ ...holder, ...lock }));
  return insertRows(db, scopeHolds, rows);
}

function storeOwnRecord(place: Place, after: Requirement, event: RequirementEvent): Statement[] {
  const { db, workspaceId } = place;
  const { id: requirementId, projectId, updatedAt: at } = after;

  if (event.name === "revised") {
    const cleared = db.delete(dependencies).where(eq(dependencies.requirementId, requirementId));
    return [cleared, ...storeDependencies(place, after)];
  }
  if (event.name === "approved") {
    const { version, words, envelope, approval } = after;
    const frozen = { version, words, envelope, digest: event.digest, approvedBy: approval?.by };
    return [db.insert(approvals).values({ ...frozen, workspaceId, requirementId, createdAt: at })];
  }
  if (event.name === "context_attached") {
    const row = { workspaceId, requirementId, digest: event.context.digest };
    return [db.insert(attachedContexts).values(row).onConflictDoNothing()];
  }
  if (event.name === "context_removed") {
    const own = eq(attachedContexts.requirementId, requirementId);
    return [db.delete(attachedContexts).where(and(own, eq(attachedContexts.digest, event.digest)))];
  }
  if (event.name === "blocked") {
    const { category, summary } = event;
    const group = {
      workspaceId,
      projectId,
      fingerprint: failureFingerprint(event),
      category,
      summary,
    };
    const latest = { lastRequirementId: requirementId, lastSeenAt: at };
    const first = db
      .insert(failures)
      .values({ ...group, ...latest, occurrences: 1, firstSeenAt: at });
    const set = { ...latest, occurrences: sql`${failures.occurrences} + 1` };
    return [first.onConflictDoUpdate({ target: [failures.projectId, failures.fingerprint], set })];
  }
  return [];
}

/** The writes that bring the tables in line with one event. Their constraints have the last word. */
export function projectEvent(
  place: Place,
  before: Requirement,
  after: Requirement,
  event: RequirementEvent,
): Statement[] {
  const changes = { ...changedFields(rowOf(before), rowOf(after)), updatedAt: after.updatedAt };
  return [
    ...attemptsChanged(before, after, event).map((each) => storeAttempt(place, before, each)),
    ...storeHolds(place, before, after),
    ...storeOwnRecord(place, after, event),
    place.db.update(requirements).set(changes).where(eq(requirements.id, after.id)),
  ];
}
