import { inArray, lt } from "drizzle-orm";
import { sessions, signInLinks } from "../../adapters/workspaces/tables.ts";
import { consoleLimits } from "../../core/platform/limits.ts";
import { minuteMs } from "../../core/platform/time.ts";
import type { Subject } from "../console/subject.ts";
import { createMember, getMe, listMembers, removeMember, updateMember } from "./members.ts";
import { chooserPage, homePage } from "./pages/chooser.tsx";
import { memberPage, membersPage } from "./pages/members.tsx";
import { auditPage, settingsPageWith } from "./pages/settings.tsx";
import { tokensPage } from "./pages/tokens.tsx";
import { createOperatorLink, inviteMember, resetSignIn } from "./sessions/links.ts";
import { accountPage } from "./sessions/pages/account.tsx";
import { signInPages } from "./sessions/pages/sign-in.tsx";
import { createToken, listTokens, revokeToken } from "./tokens.ts";
import {
  createWorkspace,
  getWorkspace,
  listAuditEvents,
  listWorkspaces,
  updateWorkspaceWith,
  type WorkspaceWiring,
} from "./workspaces.ts";

const prunedAtOnce = 500;

export function workspaceSubjects(wiring: WorkspaceWiring): Record<string, Subject> {
  const updateWorkspace = updateWorkspaceWith(wiring);
  return {
    sessions: {
      title: "Signing in",
      operations: [createOperatorLink, inviteMember, resetSignIn],
      pages: [accountPage, ...signInPages],
      async sweep(_env, db, now) {
        const pastReplay = now - consoleLimits.ceremonyMinutes * minuteMs;
        for (const table of [sessions, signInLinks]) {
          const ended = db
            .select({ hash: table.hash })
            .from(table)
            .where(lt(table.expiresAt, pastReplay));
          await db.delete(table).where(inArray(table.hash, ended.limit(prunedAtOnce)));
        }
      },
    },
    workspaces: {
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
      pages: [
        homePage,
        chooserPage,
        membersPage,
        memberPage,
        tokensPage,
        settingsPageWith(updateWorkspace),
        auditPage,
      ],
    },
  };
}
