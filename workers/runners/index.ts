import { and, eq, inArray, lt, sql } from "drizzle-orm";
import { notify } from "../../adapters/notices/notify.ts";
import type { Env } from "../../adapters/platform/bindings.ts";
import type { Database } from "../../adapters/records/database.ts";
import { runners } from "../../adapters/records/runners/tables.ts";
import { iso } from "../../core/api/shapes.ts";
import type { Subject } from "../api/operation.ts";
import { declareRunner, listRunners } from "./profiles.ts";
import { routeRequirement } from "./routing.ts";
import { listenForWork } from "./wake.ts";

const silentAfterMs = 5 * 60_000;
const forgottenAfterMs = 7 * 86_400_000;
const rowsPerSweep = 50;

async function noticeSilence(env: Env, db: Database, now: number): Promise<void> {
  const quiet = and(
    sql`${runners.presence} = 'standing'`,
    lt(runners.declaredAt, now - silentAfterMs),
  );
  for (const runner of await db.select().from(runners).where(quiet).limit(rowsPerSweep)) {
    const { id, workspaceId, projectId, name, declaredAt } = runner;
    await notify(env, workspaceId, {
      ...{ kind: "runner_silent", key: `${id}/${declaredAt}`, projectId, subjectId: id },
      title: `The runner "${name}" has gone silent`,
      detail: `It was last heard from at ${iso(declaredAt)}.`,
    });
    await db
      .update(runners)
      .set({ presence: "silent" })
      .where(and(eq(runners.id, id), quiet));
  }
}

export const runnersSubject: Subject = {
  title: "Runners",
  operations: [declareRunner, listRunners, routeRequirement, listenForWork],
  async sweep(env, db, now) {
    await noticeSilence(env, db, now);
    const old = db
      .select({ id: runners.id })
      .from(runners)
      .where(lt(runners.expiresAt, now - forgottenAfterMs));
    await db.delete(runners).where(inArray(runners.id, old.limit(rowsPerSweep)));
  },
};
