import type { Subject } from "../console/subject.ts";
import { linkForgeAccount, listForgeAccounts, unlinkForgeAccount } from "./connections/accounts.ts";
import { beginGithubApp, finishGithubApp } from "./connections/apps.ts";
import {
  createConnection,
  getConnection,
  listConnections,
  removeConnection,
  updateConnection,
} from "./connections/connections.ts";
import { newAppPage } from "./connections/pages/app.tsx";
import { connectionPage } from "./connections/pages/connection.tsx";
import { connectionsPage } from "./connections/pages/list.tsx";
import { findRepositories } from "./connections/repositories.ts";
import { deliveriesSubject } from "./deliveries.ts";
import { pollingSubject } from "./polling.ts";
import { diagnoseProject } from "./projects/diagnosis.ts";
import { diagnosisPage } from "./projects/pages/diagnosis.tsx";
import { projectsPage } from "./projects/pages/list.tsx";
import { projectPage } from "./projects/pages/project.tsx";
import { createProject, getProject, listProjects, updateProject } from "./projects/projects.ts";
import { setWebhook } from "./projects/repository.ts";

export const forgeSubjects: Record<string, Subject> = {
  connections: {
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
    pages: [connectionsPage, newAppPage, connectionPage],
  },
  deliveries: deliveriesSubject,
  polling: pollingSubject,
  projects: {
    title: "Projects",
    operations: [
      createProject,
      listProjects,
      getProject,
      updateProject,
      setWebhook,
      diagnoseProject,
    ],
    pages: [projectsPage, projectPage, diagnosisPage],
  },
};
