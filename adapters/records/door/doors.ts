import { eq } from "drizzle-orm";
import { iso } from "../../../core/api/shapes.ts";
import { noteDigests } from "../../../core/constats/statement.ts";
import type { DoorView } from "../../../core/door/door.ts";
import { reopenDossier } from "../../../core/door/dossier.ts";
import { loadDisclosures } from "../constats/disclosures.ts";
import type { Database } from "../database.ts";
import { projectWitnesses } from "../witness/tables.ts";
import { doors } from "./tables.ts";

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
    ...{ digest, disagreements, missing, ...rest, requirementId, openedAt: iso(openedAt) },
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
