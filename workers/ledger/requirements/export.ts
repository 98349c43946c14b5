import { eq, inArray } from "drizzle-orm";
import * as z from "zod";
import { attempts, checkpoints, handoffs } from "../../../adapters/ledger/attempt-tables.ts";
import { type RequirementRow, requirements } from "../../../adapters/ledger/requirement-tables.ts";
import type { RequirementItem } from "../../../adapters/ledger/requirements.ts";
import { type Database, readPage } from "../../../adapters/platform/database.ts";
import { itemEvents, items } from "../../../adapters/platform/tables.ts";
import { attemptView, viewAttempt } from "../../../core/ledger/attempts/views.ts";
import { requirementView, viewRequirement } from "../../../core/ledger/requirements/views.ts";
import { authors } from "../../../core/platform/access.ts";
import { isRefusal } from "../../../core/platform/api/refusal.ts";
import { pageOf, pageQuery } from "../../../core/platform/api/shapes.ts";
import { ledgerLimits } from "../../../core/platform/limits.ts";
import { operation } from "../../platform/operation.ts";
import { recordedCheckpoint, viewCheckpoint } from "../attempts/read.ts";
import { handoffView, viewHandoff } from "../packets/handoffs.ts";
import { projectFilter } from "./reach.ts";
import { eventView, viewEvent } from "./read.ts";

const entry = z.object({
  requirement: requirementView,
  attempts: z.array(attemptView),
  checkpoints: z.array(recordedCheckpoint),
  handoffs: z.array(handoffView),
  events: z.array(eventView).describe("They hold every version of the words."),
});

async function entryOf(
  db: Database,
  { id, itemId }: RequirementRow,
): Promise<z.infer<typeof entry>[]> {
  const itsAttempts = db
    .select({ id: attempts.id })
    .from(attempts)
    .where(eq(attempts.requirementId, id));
  const [found, attemptRows, checkpointRows, handoffRows, events] = await db.batch([
    db.select({ state: items.state }).from(items).where(eq(items.id, itemId)),
    db.select().from(attempts).where(eq(attempts.requirementId, id)).orderBy(attempts.number),
    db
      .select()
      .from(checkpoints)
      .where(inArray(checkpoints.attemptId, itsAttempts))
      .orderBy(checkpoints.attemptId, checkpoints.number),
    db.select().from(handoffs).where(eq(handoffs.requirementId, id)).orderBy(handoffs.id),
    db.select().from(itemEvents).where(eq(itemEvents.itemId, itemId)).orderBy(itemEvents.sequence),
  ]);
  return found.map(({ state }) => ({
    requirement: viewRequirement((state as RequirementItem).requirement),
    attempts: attemptRows.map(viewAttempt),
    checkpoints: checkpointRows.map(viewCheckpoint),
    handoffs: handoffRows.map(viewHandoff),
    events: events.map(viewEvent),
  }));
}

export const exportLedger = operation({
  name: "exportLedger",
  method: "GET",
  path: "/ledger",
  summary: "Export requirements, oldest first, each with all that is recorded of it",
  access: authors,
  query: pageQuery.extend({ project: z.string().optional() }),
  reply: pageOf(entry),
  async run(context) {
    const { db, workspace, query } = context;
    const projectId = await projectFilter(context, query.project);
    if (isRefusal(projectId)) return projectId;

    const where = projectId
      ? eq(requirements.projectId, projectId)
      : eq(requirements.workspaceId, workspace.id);
    const listing = { where, by: ["createdAt" as const, "id" as const], oldestFirst: true };
    const limit = Math.min(query.limit, ledgerLimits.exportedRows);
    const { data, next } = await readPage(db, requirements, listing, { ...query, limit });
    return { data: (await Promise.all(data.map((row) => entryOf(db, row)))).flat(), next };
  },
});
