import { and, asc, eq } from "drizzle-orm";
import { choose, type ModelFacts, type Purpose, type Tier } from "../../../core/models/model.ts";
import type { Database, Statement } from "../../platform/database.ts";
import { type ModelRow, modelAssignments, models } from "../tables.ts";

/** A workspace's models, first one first. There are few enough to read at once. */
export function modelsOf(db: Database, workspaceId: string): Promise<ModelRow[]> {
  return db
    .select()
    .from(models)
    .where(eq(models.workspaceId, workspaceId))
    .orderBy(asc(models.id));
}

/** The model that serves a purpose and tier, then its fallback if it has one. */
export async function servingModels(
  db: Database,
  workspaceId: string,
  purpose: Purpose,
  tier: Tier = "standard",
): Promise<(ModelRow & Pick<ModelFacts, "chosen">)[]> {
  const { tier: assignedTier, modelId, fallbackId } = modelAssignments;
  const rows = await db
    .select({ model: models, tier: assignedTier, modelId, fallbackId })
    .from(models)
    .leftJoin(
      modelAssignments,
      and(eq(modelAssignments.workspaceId, workspaceId), eq(modelAssignments.purpose, purpose)),
    )
    .where(eq(models.workspaceId, workspaceId))
    .orderBy(asc(models.id));

  const assignments = rows.flatMap((row) => (row.tier ? [{ ...row, tier: row.tier }] : []));
  const serving = choose(assignments, tier, rows[0]?.model.id ?? null);
  return [serving.modelId, serving.fallbackId].flatMap((id) => {
    const model = rows.find((row) => row.model.id === id)?.model;
    return model ? [{ ...model, chosen: "tier" in serving }] : [];
  });
}

/** What may be known of the model that would serve a call, or null when none would. */
export async function assignedModel(
  db: Database,
  workspaceId: string,
  purpose: Purpose,
  tier?: Tier,
): Promise<ModelFacts | null> {
  const [row] = await servingModels(db, workspaceId, purpose, tier);
  if (!row) return null;

  const { id, slug, model, contextTokens, maxOutputTokens, maxOutputSet, prices, chosen } = row;
  return { id, slug, model, contextTokens, maxOutputTokens, maxOutputSet, prices, chosen };
}

type Assignment = typeof modelAssignments.$inferSelect;

export function assignmentsOf(db: Database, workspaceId: string): Promise<Assignment[]> {
  return db.select().from(modelAssignments).where(eq(modelAssignments.workspaceId, workspaceId));
}

export function assignmentsTo(db: Database, modelId: string): Promise<Assignment[]> {
  return db.select().from(modelAssignments).where(eq(modelAssignments.modelId, modelId));
}

export function storeAssignment(db: Database, assignment: Assignment): Statement {
  const { workspaceId, purpose, tier } = modelAssignments;
  const { modelId, fallbackId } = assignment;
  return db
    .insert(modelAssignments)
    .values(assignment)
    .onConflictDoUpdate({ target: [workspaceId, purpose, tier], set: { modelId, fallbackId } });
}

export function deleteAssignment(
  db: Database,
  workspaceId: string,
  { purpose, tier }: Pick<Assignment, "purpose" | "tier">,
): Statement {
  const where = and(
    eq(modelAssignments.workspaceId, workspaceId),
    eq(modelAssignments.purpose, purpose),
    eq(modelAssignments.tier, tier),
  );
  return db.delete(modelAssignments).where(where);
}

export function setPoolMaximum(
  db: Database,
  workspaceId: string,
  poolId: string,
  poolMaximum: number | null,
): Statement {
  const where = and(eq(models.workspaceId, workspaceId), eq(models.poolId, poolId));
  return db.update(models).set({ poolMaximum }).where(where);
}
