import { and, asc, eq, isNotNull, sql } from "drizzle-orm";
import type { ProjectPlace, WorkRecord } from "../../core/forges/record.ts";
import { referenceOf } from "../../core/ledger/requirements/words.ts";
import { iso, type Page, type PageQuery, writeCursor } from "../../core/platform/api/shapes.ts";
import { noteDigests } from "../../core/witness/constats/statement.ts";
import type { DoorView } from "../../core/witness/door/door.ts";
import { reopenDossier } from "../../core/witness/door/dossier.ts";
import { requirementNamedBy } from "../../core/witness/naming.ts";
import { defaultWitnessSettings, type WitnessSettings } from "../../core/witness/settings.ts";
import { requirements } from "../ledger/requirement-tables.ts";
import { findRequirement, loadRequirement, type Reach } from "../ledger/requirements.ts";
import {
  type Database,
  type Reading,
  read,
  reading,
  type Statement,
} from "../platform/database.ts";
import { workspaces } from "../platform/tables.ts";
import { consoleUrlOf } from "../platform/workspaces.ts";
import { type Project, projects } from "../workspaces/tables.ts";
import { doors, projectWitnesses } from "./evidence-tables.ts";
import { loadDisclosures } from "./verdicts.ts";

/** The newest dossier, whether or not the door is open. The id comes from the caller's workspace. */
export async function readDossier(db: Database, requirementId: string): Promise<DoorView | null> {
  const found = await db
    .select({ door: doors, settings: projectWitnesses.settings })
    .from(doors)
    .leftJoin(projectWitnesses, eq(projectWitnesses.projectId, doors.projectId))
    .where(eq(doors.requirementId, requirementId))
    .get();
  if (!found) return null;

  const { dossier, openedAt, workspaceId } = found.door;
  const { digest, disagreements, missing, ...rest } = reopenDossier(dossier);
  return {
    digest,
    disagreements,
    missing,
    ...rest,
    requirementId,
    openedAt: iso(openedAt),
    disclosures: await loadDisclosures(db, workspaceId, noteDigests(dossier)),
    passkeyRequired: found.settings?.passkeyRequired ?? false,
    executionAuthorized: false,
  };
}

/** The door, while it is open. */
export async function readDoor(db: Database, requirementId: string): Promise<DoorView | null> {
  const door = await readDossier(db, requirementId);
  return door?.openedAt ? door : null;
}

interface OpenDoor {
  door: typeof doors.$inferSelect;
  number: number;
  title: string;
  project: string;
}

/** Oldest first. */
export async function pageOfOpenDoors(
  db: Database,
  { workspaceId, projectId }: Reach,
  { cursor, limit }: PageQuery,
): Promise<Page<OpenDoor>> {
  const [openedAt = 0, id = ""] = cursor ?? [];
  const open = and(
    eq(doors.workspaceId, workspaceId),
    isNotNull(doors.openedAt),
    sql`(${doors.openedAt}, ${doors.requirementId}) > (${openedAt}, ${id})`,
    projectId === undefined ? undefined : sql`+${doors.projectId} = ${projectId}`,
  );
  const { number, title } = requirements;
  const rows = await db
    .select({ door: doors, number, title, project: projects.slug })
    .from(doors)
    .innerJoin(requirements, eq(requirements.id, doors.requirementId))
    .innerJoin(projects, eq(projects.id, doors.projectId))
    .where(open)
    .orderBy(asc(doors.openedAt), asc(doors.requirementId))
    .limit(limit + 1);

  const data = rows.slice(0, limit);
  const last = rows.length > limit ? data.at(-1)?.door : undefined;
  return { data, next: last ? writeCursor([last.openedAt ?? 0, last.requirementId]) : null };
}

export async function requirementIdNamedBy(
  db: Database,
  projectId: string,
  record: WorkRecord,
): Promise<string | null> {
  const reference = requirementNamedBy(record);
  return (reference && (await findRequirement(db, projectId, reference))?.id) ?? null;
}

/** The frozen words that a pull request is an attempt at, as Markdown. */
export async function requirementTextFor(
  db: Database,
  { workspaceId, projectId }: ProjectPlace,
  record: WorkRecord,
): Promise<string | null> {
  if (projectId === null || record.kind !== "pull_request" || record.number === null) return null;

  // The attempt's own requirement comes first: its author can edit the description.
  const attempted = await db
    .select({ id: doors.requirementId })
    .from(doors)
    .where(and(eq(doors.projectId, projectId), eq(doors.pullRequest, record.number)))
    .get();
  const id = attempted?.id ?? (await requirementIdNamedBy(db, projectId, record));
  const requirement = id ? (await loadRequirement(db, workspaceId, id))?.requirement : null;
  if (!requirement?.approval) return null;

  const { title, objective, criteria, body } = requirement.words;
  const listed = criteria.map(({ text }, index) => `${index + 1}. ${text}`).join("\n");
  const heading = `# ${referenceOf(requirement.number)}: ${title}`;
  return [heading, objective, "## Acceptance criteria", listed, body].join("\n\n").trimEnd();
}

export interface WitnessedProject extends Project, WitnessSettings {
  /** Where the workspace's pages are. */
  consoleUrl: string;
}

/** By an id taken from a row of the caller's own workspace. */
export function witnessedProjectReading(
  db: Database,
  projectId: string,
  publicUrl?: string,
): Reading<WitnessedProject> {
  const query = db
    .select({
      project: projects,
      origin: workspaces.origin,
      workspaceSlug: sql<string>`${workspaces.slug}`.as("workspace_slug"),
      settings: projectWitnesses.settings,
    })
    .from(projects)
    .innerJoin(workspaces, eq(workspaces.id, projects.workspaceId))
    .leftJoin(projectWitnesses, eq(projectWitnesses.projectId, projects.id))
    .where(eq(projects.id, projectId));
  return reading([query], ([[found]]) => {
    if (!found) throw new Error(`no project ${projectId}`);

    const { project, origin, workspaceSlug: slug, settings } = found;
    const consoleUrl = consoleUrlOf(publicUrl, { origin, slug });
    return { ...project, ...defaultWitnessSettings, ...settings, consoleUrl };
  });
}

export function loadWitnessedProject(
  db: Database,
  projectId: string,
  publicUrl?: string,
): Promise<WitnessedProject> {
  return read(db, witnessedProjectReading(db, projectId, publicUrl));
}

/** `settings` are stored if there are none yet. Otherwise only `changes` are, so that no other edit is lost. */
export function storeWitnessSettings(
  db: Database,
  { workspaceId, id }: Project,
  settings: WitnessSettings,
  changes: Partial<WitnessSettings>,
): Statement[] {
  const merged = sql`json_patch(${projectWitnesses.settings}, ${JSON.stringify(changes)})`;
  return [
    db
      .insert(projectWitnesses)
      .values({ workspaceId, projectId: id, settings })
      .onConflictDoUpdate({ target: projectWitnesses.projectId, set: { settings: merged } }),
  ];
}
