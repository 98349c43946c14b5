import { pruneSignIns } from "../../adapters/workspaces/sessions.ts";
import type { Subject } from "../console/subject.ts";
import { createMember, getMe, listMembers, removeMember, updateMember } from "./members.ts";
import { accountPage } from "./pages/account.tsx";
import { auditPage } from "./pages/audit.tsx";
import { chooserPage, homePage } from "./pages/chooser.tsx";
import { memberPage, membersPage } from "./pages/members.tsx";
import { settingsPageWith } from "./pages/settings.tsx";
import { signInPages } from "./pages/sign-in.tsx";
import { tokensPage } from "./pages/tokens.tsx";
import { createOperatorLink, inviteMember, resetSignIn } from "./sessions/links.ts";
import { createToken, listTokens, revokeToken } from "./tokens.ts";
import {
  createWorkspace,
  getWorkspace,
  listAuditEvents,
  listWorkspaces,
  updateWorkspaceWith,
  type WorkspaceWiring,
} from "./workspaces.ts";

export function workspaceSubjects(wiring: WorkspaceWiring): Record<string, Subject> {
  const updateWorkspace = updateWorkspaceWith(wiring);
  return {
    sessions: {
      title: "Signing in",
      operations: [createOperatorLink, inviteMember, resetSignIn],
      pages: [accountPage, ...signInPages],
      sweep: (_env, db, now) => pruneSignIns(db, now),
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
