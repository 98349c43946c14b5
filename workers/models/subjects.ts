import { and, inArray, lt, type SQL, sql } from "drizzle-orm";
import { modelCalls } from "../../adapters/models/tables.ts";
import { modelLimits } from "../../core/platform/limits.ts";
import { dayMs } from "../../core/platform/time.ts";
import type { Subject } from "../console/subject.ts";
import { assignModel, listModelAssignments, unassignModel } from "./assignments.ts";
import { createModel, getModel, listModels, removeModel, updateModel } from "./models.ts";
import { modelPage, modelsPage } from "./pages/models.tsx";
import { poolsPage } from "./pools/pages.tsx";
import { getPool, listPools, updatePool } from "./pools/pools.ts";
import { tryModel } from "./try.ts";
import { listBudgets, updateBudget, updateProjectBudget } from "./usage/budgets.ts";
import { usagePage } from "./usage/pages.tsx";
import { getUsage, listModelCalls } from "./usage/usage.ts";

const rowsPerSweep = 2000;
const settlingMs = 60_000;

export const modelSubjects: Record<string, Subject> = {
  models: {
    title: "Models",
    operations: [
      createModel,
      listModels,
      getModel,
      updateModel,
      removeModel,
      tryModel,
      listModelAssignments,
      assignModel,
      unassignModel,
    ],
    pages: [modelsPage, modelPage],
  },
  pool: {
    title: "Call pools",
    operations: [listPools, getPool, updatePool],
    pages: [poolsPage],
  },
  usage: {
    title: "Usage and budgets",
    operations: [getUsage, listModelCalls, listBudgets, updateBudget, updateProjectBudget],
    pages: [usagePage],

    /** A reservation older than any call can be was lost with its sandbox, and stays at its bound. */
    async sweep(_env, db, now) {
      const some = (where: SQL | undefined): SQL =>
        inArray(
          modelCalls.id,
          db.select({ id: modelCalls.id }).from(modelCalls).where(where).limit(rowsPerSweep),
        );
      const olderThan = (ms: number): SQL => lt(modelCalls.createdAt, now - ms);
      const lost = and(sql`state = 'reserved'`, olderThan(modelLimits.callMs + settlingMs));

      await db.batch([
        db.update(modelCalls).set({ state: "unknown" }).where(some(lost)),
        db.delete(modelCalls).where(some(olderThan(modelLimits.callRecordDays * dayMs))),
      ]);
    },
  },
};
