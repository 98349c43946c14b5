import { startDuePolls } from "../../adapters/forges/polling/schedule.ts";
import type { Subject } from "../console/subject.ts";
import { linkForgeAccount, listForgeAccounts, unlinkForgeAccount } from "./connections/accounts.ts";
import {
  createConnection,
  getConnection,
  listConnections,
  listDeliveries,
  removeConnection,
  updateConnection,
} from "./connections/connections.ts";
import { beginGithubApp, finishGithubApp } from "./connections/github-app.ts";
import { connectionPage } from "./connections/pages/connection.tsx";
import { newAppPage } from "./connections/pages/github-app.tsx";
import { connectionsPage } from "./connections/pages/list.tsx";
import { findRepositories } from "./connections/repositories.ts";
import { diagnoseProject } from "./projects/diagnosis.ts";
import { projectsPage } from "./projects/pages/list.tsx";
import { diagnosisPage, projectPage } from "./projects/pages/project.tsx";
import { createProject, getProject, listProjects, updateProject } from "./projects/projects.ts";
import { runPoll, setWebhook } from "./projects/repository.ts";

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
  deliveries: { title: "Deliveries", operations: [listDeliveries] },
  polling: { title: "Polling", operations: [runPoll], sweep: startDuePolls },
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
