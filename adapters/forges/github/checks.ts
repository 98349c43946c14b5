import * as z from "zod";
import {
  type CheckReport,
  type CheckState,
  type CiArtifact,
  type CiRun,
  type ForgeCheck,
  sortChecks,
} from "../../../core/forges/checks.ts";
import type { Part } from "../adapter.ts";
import { type ForgeClient, type Query, segment } from "../http/client.ts";
import { id, listOf, optionalText } from "../shapes.ts";

const conclusions: Record<string, CheckState> = {
  success: "passed",
  neutral: "skipped",
  skipped: "skipped",
  warning: "skipped",
  cancelled: "cancelled",
  stale: "cancelled",
  action_required: "waiting",
  pending: "pending",
};

/** A conclusion that we do not know is not taken for a pass. */
function stateOf(status: string | null, conclusion: string | null): CheckState {
  if (status === "completed") return conclusions[conclusion ?? ""] ?? "failed";
  return status === "action_required" ? "waiting" : "pending";
}

const progress = { id, status: optionalText, conclusion: optionalText, html_url: optionalText };

const checkRuns = z
  .object({
    check_runs: z.array(
      z.object({
        ...progress,
        name: z.string(),
        output: z.object({ title: optionalText }).nullish(),
      }),
    ),
  })
  .transform(({ check_runs }) =>
    check_runs.map(
      ({ id, name, status, conclusion, output, html_url }): ForgeCheck => ({
        id,
        name,
        state: stateOf(status, conclusion),
        summary: output?.title ?? null,
        url: html_url,
      }),
    ),
  );

/** Gitea calls a status's `state` its `status`. */
const commitStatus = z
  .object({
    id,
    context: z.string(),
    state: optionalText,
    status: optionalText,
    description: optionalText,
    target_url: optionalText,
  })
  .transform(
    ({ id, context, state, status, description, target_url }): ForgeCheck => ({
      id,
      name: context,
      state: stateOf("completed", state ?? status),
      summary: description,
      url: target_url,
    }),
  );

export const combinedStatus = z
  .object({ statuses: listOf(commitStatus) })
  .transform(({ statuses }) => statuses);

const workflowRun = z
  .object({ ...progress, name: optionalText, path: optionalText, head_sha: z.string() })
  .transform(
    ({ id, name, path, status, conclusion, head_sha, html_url }): CiRun => ({
      id,
      name: name ?? path ?? id,
      state: stateOf(status, conclusion),
      commit: head_sha,
      url: html_url,
    }),
  );

const artifact = z
  .object({ id, name: z.string(), size_in_bytes: z.int(), expired: z.boolean() })
  .transform(({ size_in_bytes, ...rest }): CiArtifact => ({ ...rest, sizeBytes: size_in_bytes }));

/** GitHub's Actions, and Gitea's. `paging` is the forge's own way to ask for full pages. */
export function actions(api: ForgeClient, paging: Query): Part<"runs" | "artifacts" | "download"> {
  const runs = z.object({ workflow_runs: listOf(workflowRun) }).transform((p) => p.workflow_runs);
  const artifacts = z.object({ artifacts: listOf(artifact) }).transform((page) => page.artifacts);
  return {
    runs: (commit) => api.all(runs, "/actions/runs", { ...paging, head_sha: commit }),
    artifacts: (runId) => api.all(artifacts, `/actions/runs/${segment(runId)}/artifacts`, paging),
    download: (artifactId) => api.download(`/actions/artifacts/${segment(artifactId)}/zip`),
  };
}

function statusLine(title: string): string {
  // GitHub refuses a description with a character of four bytes.
  return title.replaceAll(/[\u{10000}-\u{10ffff}]/gu, "").slice(0, 140);
}

export function postStatus(api: ForgeClient, report: CheckReport): Promise<null> {
  return api.tell("POST", `/statuses/${segment(report.commit)}`, {
    context: report.name,
    state: report.conclusion === "failure" ? "failure" : "success",
    description: statusLine(report.title),
    target_url: report.url ?? undefined,
  });
}

async function putCheckRun(api: ForgeClient, appId: string, report: CheckReport): Promise<null> {
  const { commit, name, conclusion, title, text, url } = report;
  const query = { check_name: name, app_id: appId };
  const [ours] = await api.get(checkRuns, `/commits/${segment(commit)}/check-runs`, query);

  const output = { title, summary: text.slice(0, 65_535).toWellFormed() };
  const run = { name, status: "completed", conclusion, output, details_url: url ?? undefined };
  return ours
    ? api.tell("PATCH", `/check-runs/${segment(ours.id)}`, run)
    : api.tell("POST", "/check-runs", { ...run, head_sha: commit });
}

export function githubChecks(api: ForgeClient, appId: string | null): Part<"checks" | "setCheck"> {
  return {
    async checks(commit) {
      const lists = await Promise.all([
        api.all(checkRuns, `/commits/${segment(commit)}/check-runs`),
        api.all(combinedStatus, `/commits/${segment(commit)}/status`),
      ]);
      return sortChecks(lists.flat());
    },
    setCheck: (report) => (appId ? putCheckRun(api, appId, report) : postStatus(api, report)),
  };
}
