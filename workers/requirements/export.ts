import { eq, inArray } from "drizzle-orm";
import * as z from "zod";
import { attempts, checkpoints } from "../../adapters/records/attempts/tables.ts";
import type { Database } from "../../adapters/records/database.ts";
import { itemEvents, items } from "../../adapters/records/items/tables.ts";
import { handoffs } from "../../adapters/records/packets/tables.ts";
import { readPage } from "../../adapters/records/paging.ts";
import type { RequirementItem } from "../../adapters/records/requirements/requirements.ts";
import { type RequirementRow, requirements } from "../../adapters/records/requirements/tables.ts";
import { pageOf, pageQuery } from "../../core/api/page.ts";
import { isRefusal } from "../../core/api/refusal.ts";
import { attemptView, viewAttempt } from "../../core/attempts/views.ts";
import { ledgerLimits } from "../../core/limits/ledger.ts";
import { requirementView, viewRequirement } from "../../core/requirements/views.ts";
import { authors } from "../../core/workspaces/access.ts";
import { operation } from "../api/operation.ts";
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
