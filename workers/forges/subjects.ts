import type { Subject } from "../platform/operation.ts";
import { linkForgeAccount, listForgeAccounts, unlinkForgeAccount } from "./connections/accounts.ts";
import { beginGithubApp, finishGithubApp } from "./connections/apps.ts";
import {
  createConnection,
  getConnection,
  listConnections,
  removeConnection,
  updateConnection,
} from "./connections/connections.ts";
import { findRepositories } from "./connections/repositories.ts";
import { diagnoseProject } from "./projects/diagnosis.ts";
import { createProject, getProject, listProjects, updateProject } from "./projects/projects.ts";
import { setWebhook } from "./projects/repository.ts";

export const connectionsSubject: Subject = {
  title: "Connections",
  operations: [
    createConnection,
    listConnections,
    getConnection,
    updateConnection,
    removeConnection,
    beginGithubApp,
    finishGithubApp,
    findRepositories,
    linkForgeAccount,
    listForgeAccounts,
    unlinkForgeAccount,
  ],
};

export const projectsSubject: Subject = {
  title: "Projects",
  operations: [createProject, listProjects, getProject, updateProject, setWebhook, diagnoseProject],
};
