import type { Subject } from "../api/operation.ts";
import { diagnoseProject } from "./diagnosis.ts";
import { createProject, getProject, listProjects, updateProject } from "./projects.ts";
import { setWebhook } from "./webhook.ts";

export const projectsSubject: Subject = {
  title: "Projects",
  operations: [createProject, listProjects, getProject, updateProject, setWebhook, diagnoseProject],
};
