import { and, eq, sql } from "drizzle-orm";
import type { ProjectPlace } from "../../../core/forges/record.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import type { ReviewScope } from "../../../core/review/practices/scope.ts";
import type { Database, Statement } from "../../platform/database.ts";
import { practiceChoices, reviewScopes } from "./tables.ts";

function choiceId({ workspaceId, projectId }: ProjectPlace, practice: string): string {
  return derivedId("pch", workspaceId, projectId, practice);
}

/** Sets the fields that are given, and leaves the other as it was. */
export function storeChoice(
  db: Database,
  place: ProjectPlace,
  practice: string,
  set: { enabled?: boolean | null; versionId?: string | null },
): Statement {
  const id = choiceId(place, practice);
  return db
    .insert(practiceChoices)
    .values({ id, ...place, practice, ...set })
    .onConflictDoUpdate({ target: practiceChoices.id, set: { id, ...set } });
}

/** Breaks `practice_choices.id`, by inserting the row again, if it names another version by now. */
export function guardChoice(
  db: Database,
  place: ProjectPlace,
  practice: string,
  versionId: string | null,
): Statement {
  const { id, versionId: stored } = practiceChoices;
  const changed = and(eq(id, choiceId(place, practice)), sql`${stored} is not ${versionId}`);
  return db.insert(practiceChoices).select(db.select().from(practiceChoices).where(changed));
}

export function dropChoice(db: Database, place: ProjectPlace, practice: string): Statement {
  return db.delete(practiceChoices).where(eq(practiceChoices.id, choiceId(place, practice)));
}

/** The workspace's choice, and every project's. */
export function dropEveryChoice(db: Database, workspaceId: string, practice: string): Statement {
  const { workspaceId: workspace, practice: slug } = practiceChoices;
  return db.delete(practiceChoices).where(and(eq(workspace, workspaceId), eq(slug, practice)));
}

export function storeScope(
  db: Database,
  place: ProjectPlace,
  settings: Partial<ReviewScope>,
): Statement {
  return db
    .insert(reviewScopes)
    .values({ id: place.projectId ?? place.workspaceId, ...place, settings })
    .onConflictDoUpdate({ target: reviewScopes.id, set: { settings } });
}
