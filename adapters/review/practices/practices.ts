import { and, eq, isNull, or, sql } from "drizzle-orm";
import type { ProjectPlace } from "../../../core/forges/record.ts";
import type { Page, PageQuery } from "../../../core/platform/api/shapes.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import { catalogue } from "../../../core/review/practices/catalogue/catalogue.ts";
import { type PracticeVersion, versionOf } from "../../../core/review/practices/definition.ts";
import {
  type FollowedFile,
  inEffect,
  type PracticeChoice,
  type ResolvedPractice,
  resolvePractices,
} from "../../../core/review/practices/resolve.ts";
import { type ReviewScope, resolveScope } from "../../../core/review/practices/scope.ts";
import {
  among,
  combined,
  type Database,
  type Reading,
  read,
  reading,
  readPage,
  type Statement,
} from "../../platform/database.ts";
import {
  catalogueVersions,
  followedPractices,
  practiceChoices,
  practiceVersions,
  reviewScopes,
} from "./tables.ts";

let catalogueIsStored = false;

/** Rides in the batch that first hands out a catalogue version's id, once for each isolate. */
function storeCatalogue(db: Database): Statement[] {
  if (catalogueIsStored) return [];
  const versions = JSON.stringify(catalogue().map(({ version }) => version));
  const rows = sql`select value ->> 'versionId', value ->> 'practice', value -> 'definition'
    from json_each(${versions}) where true`;
  return [db.insert(catalogueVersions).select(rows).onConflictDoNothing()];
}

function selectScopes(db: Database, workspaceId: string, projectId: string | null) {
  const places = among(reviewScopes.id, [workspaceId, projectId ?? workspaceId]);
  return db
    .select()
    .from(reviewScopes)
    .where(and(places, eq(reviewScopes.workspaceId, workspaceId)));
}

export interface ScopeSettings {
  workspace: Partial<ReviewScope>;
  project: Partial<ReviewScope>;
}

function settingsOf(rows: (typeof reviewScopes.$inferSelect)[]): ScopeSettings {
  return {
    workspace: rows.find((row) => !row.projectId)?.settings ?? {},
    project: rows.find((row) => row.projectId)?.settings ?? {},
  };
}

export async function scopeSettings(
  db: Database,
  workspaceId: string,
  projectId: string | null,
): Promise<ScopeSettings> {
  return settingsOf(await selectScopes(db, workspaceId, projectId));
}

export function scopeReading(
  db: Database,
  workspaceId: string,
  projectId: string | null,
): Reading<ReviewScope> {
  return reading([selectScopes(db, workspaceId, projectId)], ([rows]) => {
    const { workspace, project } = settingsOf(rows);
    return resolveScope(workspace, project);
  });
}

export function reviewScopeOf(
  db: Database,
  workspaceId: string,
  projectId: string | null,
): Promise<ReviewScope> {
  return read(db, scopeReading(db, workspaceId, projectId));
}

async function choicesIn(
  db: Database,
  workspaceId: string,
  files: FollowedFile[],
): Promise<PracticeChoice[]> {
  const chosen = files.flatMap(({ choice }) => choice ?? []);
  const ids = chosen.flatMap(({ versionId }) => versionId ?? []);
  const versions = await loadVersions(db, workspaceId, ids);
  return chosen.map(({ versionId, ...choice }) => ({
    ...choice,
    projectId: null,
    version: versions.get(versionId ?? "") ?? null,
    inRepository: true,
  }));
}

interface PracticeSettings {
  resolved: ResolvedPractice[];
  choices: PracticeChoice[];
  scope: ReviewScope;
}

export function practiceSettings(
  db: Database,
  workspaceId: string,
  projectId: string | null,
): Promise<PracticeSettings> {
  return read(db, settingsReading(db, workspaceId, projectId));
}

/** Every practice, on or off, and the review scope. Only a repository's own take a second round trip. */
export function settingsReading(
  db: Database,
  workspaceId: string,
  projectId: string | null,
): Reading<PracticeSettings> {
  const { practice, enabled, versionId, projectId: project } = practiceChoices;
  const places = or(isNull(project), projectId ? eq(project, projectId) : undefined);
  const { definition, catalogueVersionId } = practiceVersions;
  const queries = [
    db
      .select({ practice, project, enabled, versionId, definition, catalogueVersionId })
      .from(practiceChoices)
      .leftJoin(practiceVersions, eq(practiceVersions.id, versionId))
      .where(and(eq(practiceChoices.workspaceId, workspaceId), places))
      .orderBy(practice),
    selectScopes(db, workspaceId, projectId),
    db
      .select({ files: followedPractices.files })
      .from(followedPractices)
      .where(
        and(
          eq(followedPractices.projectId, projectId ?? ""),
          eq(followedPractices.workspaceId, workspaceId),
        ),
      ),
    ...storeCatalogue(db),
  ] as const;

  return reading(queries, async ([rows, scopes, [followed]]) => {
    catalogueIsStored = true;
    const choices: PracticeChoice[] = rows.map(
      ({ project, practice, versionId, definition, ...rest }) => ({
        ...rest,
        practice,
        projectId: project,
        version: versionId && definition ? versionOf(practice, versionId, definition) : null,
      }),
    );
    if (followed) choices.push(...(await choicesIn(db, workspaceId, followed.files)));
    const settings = settingsOf(scopes);
    return {
      resolved: resolvePractices(catalogue(), choices),
      choices,
      scope: resolveScope(settings.workspace, settings.project),
    };
  });
}

interface ReviewPolicy {
  practices: PracticeVersion[];
  scope: ReviewScope;
}

/** The practices that are on or that a request has `named`, and the review scope. */
export function reviewPolicyReading(
  db: Database,
  workspaceId: string,
  projectId: string | null,
  named: string[] = [],
): Reading<ReviewPolicy> {
  return combined([settingsReading(db, workspaceId, projectId)], ([{ resolved, scope }]) => ({
    practices: inEffect(resolved, scope.ignorePaths, named),
    scope,
  }));
}

export function reviewPolicy(
  db: Database,
  workspaceId: string,
  projectId: string | null,
  named: string[] = [],
): Promise<ReviewPolicy> {
  return read(db, reviewPolicyReading(db, workspaceId, projectId, named));
}

export async function effectivePractices(
  db: Database,
  workspaceId: string,
  projectId: string | null,
): Promise<PracticeVersion[]> {
  return (await reviewPolicy(db, workspaceId, projectId)).practices;
}

/** Versions by id, however old. Today's catalogue costs no query. */
export function versionsReading(
  db: Database,
  workspaceId: string,
  versionIds: string[],
): Reading<Map<string, PracticeVersion>> {
  const shipped = catalogue().filter(({ version }) => versionIds.includes(version.versionId));
  const found = new Map(shipped.map(({ version }) => [version.versionId, version]));
  const missing = versionIds.filter((id) => !found.has(id));
  if (missing.length === 0) return reading([], () => found);

  const own = and(
    among(practiceVersions.id, missing),
    eq(practiceVersions.workspaceId, workspaceId),
  );
  const queries = [
    db.select().from(practiceVersions).where(own),
    db.select().from(catalogueVersions).where(among(catalogueVersions.id, missing)),
  ] as const;
  return reading(queries, (rows) => {
    for (const { id, practice, definition } of rows.flat()) {
      found.set(id, versionOf(practice, id, definition));
    }
    return found;
  });
}

export function loadVersions(
  db: Database,
  workspaceId: string,
  versionIds: string[],
): Promise<Map<string, PracticeVersion>> {
  return read(db, versionsReading(db, workspaceId, versionIds));
}

export function pageOfVersions(
  db: Database,
  workspaceId: string,
  practice: string,
  query: PageQuery,
): Promise<Page<typeof practiceVersions.$inferSelect>> {
  const where = and(
    eq(practiceVersions.workspaceId, workspaceId),
    eq(practiceVersions.practice, practice),
  );
  return readPage(db, practiceVersions, { where, by: ["id"] }, query);
}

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
