import { and, inArray, lt, type SQL, sql } from "drizzle-orm";
import { modelCalls } from "../../adapters/records/usage/tables.ts";
import { modelLimits } from "../../core/limits/models.ts";
import type { Subject } from "../api/operation.ts";
import { listBudgets, updateBudget, updateProjectBudget } from "./budgets.ts";
import { getUsage, listModelCalls } from "./usage.ts";

const rowsPerSweep = 2000;
const settlingMs = 60_000;

export const usageSubject: Subject = {
  title: "Usage and budgets",
  operations: [getUsage, listModelCalls, listBudgets, updateBudget, updateProjectBudget],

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
      db.delete(modelCalls).where(some(olderThan(modelLimits.callRecordDays * 86_400_000))),
    ]);
  },
};
