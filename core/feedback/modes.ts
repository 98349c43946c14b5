import type { FeedbackMode } from "../workspaces/settings.ts";

export interface ModeSetting {
  /** Empty for the whole workspace. */
  projectId: string;
  level: "practice" | "group" | "project";
  name: string;
  mode: FeedbackMode;
}

export interface ModeSubject {
  projectId: string | null;
  practice: string;
  group: string | undefined;
}

/** The setting that decides: a project's before the workspace's, and the narrower before the wider. */
export function decidingSetting(
  settings: ModeSetting[],
  { projectId, practice, group }: ModeSubject,
): ModeSetting | undefined {
  const names = { practice, group, project: "" };
  for (const place of projectId ? [projectId, ""] : [""]) {
    for (const level of ["practice", "group", "project"] as const) {
      const found = settings.find(
        (one) => one.projectId === place && one.level === level && one.name === names[level],
      );
      if (found) return found;
    }
  }
  return undefined;
}
