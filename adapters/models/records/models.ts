import { and, asc, eq } from "drizzle-orm";
import { choose, type ModelFacts, type Purpose, type Tier } from "../../../core/models/model.ts";
import {
  type Database,
  type Reading,
  read,
  reading,
  type Statement,
} from "../../platform/database.ts";
import { type ModelRow, modelAssignments, models } from "../tables.ts";

function selectModels(db: Database, workspaceId: string) {
  return db
    .select()
    .from(models)
    .where(eq(models.workspaceId, workspaceId))
    .orderBy(asc(models.id));
}

function selectAssignments(db: Database, workspaceId: string) {
  return db.select().from(modelAssignments).where(eq(modelAssignments.workspaceId, workspaceId));
}

/** A workspace's models, first one first. There are few enough to read at once. */
export function modelsOf(db: Database, workspaceId: string): Promise<ModelRow[]> {
  return selectModels(db, workspaceId);
}

/** A workspace's models, and what each is assigned to. */
export interface Lineup {
  models: ModelRow[];
  assignments: Assignment[];
}

export function lineupReading(db: Database, workspaceId: string): Reading<Lineup> {
  return reading(
    [selectModels(db, workspaceId), selectAssignments(db, workspaceId)],
    ([models, assignments]) => ({ models, assignments }),
  );
}

/** The model that serves a purpose and tier, then its fallback if it has one. */
export function servingIn(
  { models, assignments }: Lineup,
  purpose: Purpose,
  tier: Tier = "standard",
): (ModelRow & Pick<ModelFacts, "chosen">)[] {
  const forPurpose = assignments.filter((assignment) => assignment.purpose === purpose);
  const serving = choose(forPurpose, tier, models[0]?.id ?? null);
  return [serving.modelId, serving.fallbackId].flatMap((id) => {
    const model = models.find((one) => one.id === id);
    return model ? [{ ...model, chosen: "tier" in serving }] : [];
  });
}

/** What may be known of the model that would serve a call, or null when none would. */
export function assignedIn(lineup: Lineup, purpose: Purpose, tier?: Tier): ModelFacts | null {
  const [row] = servingIn(lineup, purpose, tier);
  if (!row) return null;

  const { id, slug, model, contextTokens, maxOutputTokens, maxOutputSet, prices, chosen } = row;
  return { id, slug, model, contextTokens, maxOutputTokens, maxOutputSet, prices, chosen };
}

export async function assignedModel(
  db: Database,
  workspaceId: string,
  purpose: Purpose,
  tier?: Tier,
): Promise<ModelFacts | null> {
  return assignedIn(await read(db, lineupReading(db, workspaceId)), purpose, tier);
}

type Assignment = typeof modelAssignments.$inferSelect;

export function assignmentsOf(db: Database, workspaceId: string): Promise<Assignment[]> {
  return selectAssignments(db, workspaceId);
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
