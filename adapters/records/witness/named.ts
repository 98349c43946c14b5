import { and, eq } from "drizzle-orm";
import { referenceOf } from "../../../core/requirements/words.ts";
import { requirementNamedBy } from "../../../core/witness/naming.ts";
import type { ProjectPlace, WorkRecord } from "../../../core/work/record.ts";
import type { Database } from "../database.ts";
import { doors } from "../door/tables.ts";
import { findRequirement, loadRequirement } from "../requirements/requirements.ts";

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
