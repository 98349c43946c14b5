import { sweepModelCalls } from "../../adapters/models/records/usage.ts";
import type { Subject } from "../console/subject.ts";
import { assignModel, listModelAssignments, unassignModel } from "./assignments.ts";
import { listBudgets, updateBudget, updateProjectBudget } from "./budgets.ts";
import { createModel, getModel, listModels, removeModel, tryModel, updateModel } from "./models.ts";
import { modelPage, modelsPage } from "./pages/models.tsx";
import { poolsPage } from "./pages/pools.tsx";
import { usagePage } from "./pages/usage.tsx";
import { getPool, listPools, updatePool } from "./pools.ts";
import { getUsage, listModelCalls } from "./usage.ts";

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
    sweep: (_env, db, now) => sweepModelCalls(db, now),
  },
};
