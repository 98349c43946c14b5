import { inArray, lt } from "drizzle-orm";
import { uploads } from "../../adapters/records/evidence/tables.ts";
import { witnessLimits } from "../../core/limits/witness.ts";
import type { Subject } from "../api/operation.ts";
import { exchangeRunToken } from "./oidc.ts";
import { listNamedChecks, uploadPreview, uploadReport } from "./uploads.ts";

const prunedPerSweep = 1000;

export const reportsSubject: Subject = {
  title: "Reports",
  operations: [uploadReport, uploadPreview, listNamedChecks, exchangeRunToken],

  async sweep(_env, db, now) {
    const old = db
      .select({ id: uploads.id })
      .from(uploads)
      .where(lt(uploads.createdAt, now - witnessLimits.uploadDays * 86_400_000))
      .limit(prunedPerSweep);
    await db.delete(uploads).where(inArray(uploads.id, old));
  },
};
