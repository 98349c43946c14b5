import { inArray, lt } from "drizzle-orm";
import { sessions, signInLinks } from "../../adapters/records/sessions/tables.ts";
import { consoleLimits } from "../../core/limits/console.ts";
import type { Subject } from "../api/operation.ts";
import { createOperatorLink, inviteMember, resetSignIn } from "./links.ts";

const prunedAtOnce = 500;

export const sessionsSubject: Subject = {
  title: "Signing in",
  operations: [createOperatorLink, inviteMember, resetSignIn],
  async sweep(_env, db, now) {
    const pastReplay = now - consoleLimits.ceremonyMinutes * 60_000;
    for (const table of [sessions, signInLinks]) {
      const ended = db
        .select({ hash: table.hash })
        .from(table)
        .where(lt(table.expiresAt, pastReplay));
      await db.delete(table).where(inArray(table.hash, ended.limit(prunedAtOnce)));
    }
  },
};
