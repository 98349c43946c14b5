import { inArray, lt } from "drizzle-orm";
import { sessions, signInLinks } from "../../adapters/workspaces/tables.ts";
import { consoleLimits } from "../../core/platform/limits.ts";
import type { Subject } from "../platform/operation.ts";
import { createMember, getMe, listMembers, removeMember, updateMember } from "./members.ts";
import { createOperatorLink, inviteMember, resetSignIn } from "./sessions/links.ts";
import { createToken, listTokens, revokeToken } from "./tokens.ts";
import {
  createWorkspace,
  getWorkspace,
  listAuditEvents,
  listWorkspaces,
  updateWorkspace,
} from "./workspaces.ts";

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

export const workspacesSubject: Subject = {
  title: "Workspaces",
  operations: [
    createWorkspace,
    listWorkspaces,
    getWorkspace,
    updateWorkspace,
    listAuditEvents,
    getMe,
    createMember,
    listMembers,
    updateMember,
    removeMember,
    createToken,
    listTokens,
    revokeToken,
  ],
};
