import type { Subject } from "../api/operation.ts";
import { createProject, getProject, listProjects, updateProject } from "./projects.ts";

export const projectsSubject: Subject = {
  title: "Projects",
  operations: [createProject, listProjects, getProject, updateProject],
};
