import { eq } from "drizzle-orm";
import type { ForgeName } from "../../core/forges/access.ts";
import type { Allowance, WriteCost } from "../../core/outbox/pace.ts";
import { feedbackLimits } from "../../core/platform/limits.ts";
import type { Database } from "../platform/database.ts";
import { connections, projects } from "../workspaces/tables.ts";

export async function forgeNameOf(
  db: Database,
  projectId: string | null,
): Promise<ForgeName | null> {
  const row = await db
    .select({ forge: connections.forge })
    .from(projects)
    .innerJoin(connections, eq(connections.id, projects.connectionId))
    .where(eq(projects.id, projectId ?? ""))
    .get();
  return row?.forge ?? null;
}

/** What each forge's hosted service lets one account create. */
const allowances: Record<ForgeName, Allowance & { notesTogether: boolean }> = {
  github: { perMinute: 80, perHour: 500, notesTogether: true },
  // Each note is a request of its own, so room is left for the last action's.
  gitlab: { perMinute: 60 - feedbackLimits.notes, perHour: null, notesTogether: false },
  gitea: { perMinute: null, perHour: null, notesTogether: true },
};

export function forgeCost(forge: ForgeName, notes: number): WriteCost {
  const { notesTogether, ...allowance } = allowances[forge];
  return { writes: notesTogether ? 1 : Math.max(notes, 1), allowance };
}

/** Slack, the strictest receiver that notices are made for, takes one message a second. */
export const webhookCost: WriteCost = { writes: 1, allowance: { perMinute: 60, perHour: null } };

/** GitLab and Gitea send no webhook when a person resolves a note, so they have to be asked. */
export function announcesResolving(forge: ForgeName): boolean {
  return forge === "github";
}
