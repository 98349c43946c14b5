import type { Subject } from "../api/operation.ts";
import { createMember, getMe, listMembers, removeMember, updateMember } from "./members.ts";
import { createToken, listTokens, revokeToken } from "./tokens.ts";
import {
  createWorkspace,
  getWorkspace,
  listAuditEvents,
  listWorkspaces,
  updateWorkspace,
} from "./workspaces.ts";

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
