import type { ResolvedPractice } from "../../../core/review/practices/resolve.ts";
import { type ApiClient, ApiError } from "../../platform/client/client.ts";
import { CliError } from "../../platform/terminal.ts";
import { type LocalPractice, refuseUndefined } from "./files.ts";

function inProject(project: string | undefined): string {
  return project === undefined ? "" : `?project=${encodeURIComponent(project)}`;
}

export function listPractices(api: ApiClient, project?: string): Promise<ResolvedPractice[]> {
  return Array.fromAsync(api.list<ResolvedPractice>(`/practices${inProject(project)}`));
}

export interface Pushed {
  practice: string;
  change: "added" | "edited" | "turned on" | "turned off";
}

function changeOf(
  before: ResolvedPractice | undefined,
  after: ResolvedPractice,
): Pushed["change"] | null {
  if (!before) return "added";
  if (before.versionId !== after.versionId) return "edited";
  if (before.enabled === after.enabled) return null;
  return after.enabled ? "turned on" : "turned off";
}

/** A file that defines a practice and says nothing of `enabled` means it to be on. */
export async function pushPractices(
  api: ApiClient,
  files: LocalPractice[],
  project?: string,
): Promise<Pushed[]> {
  const current = new Map((await listPractices(api, project)).map((one) => [one.practice, one]));
  refuseUndefined(files, (practice) => current.has(practice));

  const pushed: Pushed[] = [];
  for (const { practice, path, definition, enabled } of files) {
    const route = `/practices/${practice}${inProject(project)}`;
    const sent = definition
      ? api.call<ResolvedPractice>("PUT", route, { definition, enabled: enabled ?? true })
      : api.call<ResolvedPractice>("PATCH", route, { enabled });
    const after = await sent.catch((error: unknown) => {
      throw error instanceof ApiError ? new CliError(`${path}: ${error.message}`) : error;
    });

    const change = changeOf(current.get(practice), after);
    if (change) pushed.push({ practice, change });
  }
  return pushed;
}
