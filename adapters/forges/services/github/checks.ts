import * as z from "zod";
import {
  type CheckConclusion,
  type CheckReport,
  type CheckState,
  type CiArtifact,
  type CiRun,
  type ForgeCheck,
  isOwnCheck,
  sortChecks,
} from "../../../../core/forges/checks.ts";
import { clip } from "../../../../core/platform/wording.ts";
import { type ForgeClient, type Query, segment } from "../../http/client.ts";
import { failedAs } from "../../http/errors.ts";
import type { Part } from "../../service.ts";
import { id, listOf, optionalText } from "../../shapes.ts";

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

/** A workflow run and its jobs share a check suite. */
type InSuite<Value> = Value & { suite: string | null };

const checkRuns = z
  .object({
    check_runs: z.array(
      z.object({
        ...progress,
        name: z.string(),
        output: z.object({ title: optionalText }).nullish(),
        check_suite: z.object({ id }).nullish(),
      }),
    ),
  })
  .transform(({ check_runs }) =>
    check_runs.map(
      ({ id, name, status, conclusion, output, html_url, check_suite }): InSuite<ForgeCheck> => ({
        suite: check_suite?.id ?? null,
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

type WorkflowRun = InSuite<CiRun> & { workflow: string };

const workflowRun = z
  .object({
    ...progress,
    name: optionalText,
    path: optionalText,
    head_sha: z.string(),
    workflow_id: id.nullish(),
    event: optionalText,
    check_suite_id: id.nullish(),
  })
  .transform(
    (run): WorkflowRun => ({
      id: run.id,
      name: run.name ?? run.path ?? run.id,
      state: stateOf(run.status, run.conclusion),
      commit: run.head_sha,
      url: run.html_url,
      suite: run.check_suite_id ?? null,
      // A push and a pull request start a workflow side by side, and neither replaces the other.
      workflow: `${run.workflow_id ?? run.path ?? run.name}/${run.event}`,
    }),
  );

function listRuns(api: ForgeClient, commit: string, paging: Query): Promise<WorkflowRun[]> {
  const runs = z.object({ workflow_runs: listOf(workflowRun) }).transform((p) => p.workflow_runs);
  return api.all(runs, "/actions/runs", { ...paging, head_sha: commit });
}

function newestFirst<Row extends { id: string }>(rows: Row[]): Row[] {
  return rows.toSorted((a, b) => Number(b.id) - Number(a.id));
}

/** A run that skipped all its jobs, as on a label that it ignores, replaces nothing. */
function newestOfEach(runs: WorkflowRun[]): WorkflowRun[] {
  const counted = new Map<string, WorkflowRun>();
  for (const run of newestFirst(runs)) {
    const newer = counted.get(run.workflow);
    if (!newer || (newer.state === "skipped" && run.state !== "skipped")) {
      counted.set(run.workflow, run);
    }
  }
  return [...counted.values()];
}

const artifact = z
  .object({ id, name: z.string(), size_in_bytes: z.int(), expired: z.boolean() })
  .transform(({ size_in_bytes, ...rest }): CiArtifact => ({ ...rest, sizeBytes: size_in_bytes }));

/** GitHub's Actions, and Gitea's. `paging` is the forge's own way to ask for full pages. */
export function actions(api: ForgeClient, paging: Query): Part<"runs" | "artifacts" | "download"> {
  const artifacts = z.object({ artifacts: listOf(artifact) }).transform((page) => page.artifacts);
  return {
    async runs(commit) {
      const counted = newestOfEach(await listRuns(api, commit, paging));
      return counted.map(({ suite: _suite, workflow: _workflow, ...run }) => run);
    },
    artifacts: (runId) => api.all(artifacts, `/actions/runs/${segment(runId)}/artifacts`, paging),
    download: (artifactId) => api.download(`/actions/artifacts/${segment(artifactId)}/zip`),
  };
}

function statusLine(title: string): string {
  // GitHub refuses a description with a character of four bytes.
  return title.replaceAll(/[\u{10000}-\u{10ffff}]/gu, "").slice(0, 140);
}

const statusStates: Partial<Record<CheckConclusion, string>> = {
  neutral: "success",
  cancelled: "failure",
};

export function postStatus(api: ForgeClient, report: CheckReport): Promise<null> {
  return api.tell("POST", `/statuses/${segment(report.commit)}`, {
    context: report.name,
    state: statusStates[report.conclusion] ?? report.conclusion,
    description: statusLine(report.title),
    target_url: report.url ?? undefined,
  });
}

async function putCheckRun(api: ForgeClient, appId: string, report: CheckReport): Promise<null> {
  const { commit, name, conclusion, title, text, url } = report;
  const query = { check_name: name, app_id: appId };
  const [ours] = newestFirst(
    await api.get(checkRuns, `/commits/${segment(commit)}/check-runs`, query),
  );

  const output = { title, summary: clip(text, 65_535) };
  const waits = conclusion === "pending";
  const standing = waits ? { status: "in_progress" } : { status: "completed", conclusion };
  const run = { name, ...standing, output, details_url: url ?? undefined };
  // A run that has ended keeps its conclusion, so only a new run can wait again.
  return ours && (!waits || ours.state === "pending")
    ? api.tell("PATCH", `/check-runs/${segment(ours.id)}`, run)
    : api.tell("POST", "/check-runs", { ...run, head_sha: commit });
}

/** GitHub goes on listing the jobs of every run at a commit, and they do not name their workflow. */
async function replacedSuites(
  api: ForgeClient,
  commit: string,
  jobs: InSuite<ForgeCheck>[],
): Promise<Set<string | null>> {
  if (jobs.every(({ name }) => isOwnCheck(name))) return new Set();

  const runs = await listRuns(api, commit, {}).catch((error: unknown) => {
    if (failedAs(error, "forbidden", "not_found")) return [];
    throw error;
  });
  const counted = new Set(newestOfEach(runs));
  return new Set(runs.filter((run) => !counted.has(run)).map(({ suite }) => suite));
}

export function githubChecks(api: ForgeClient, appId: string | null): Part<"checks" | "setCheck"> {
  return {
    async checks(commit) {
      const [jobs, statuses] = await Promise.all([
        api.all(checkRuns, `/commits/${segment(commit)}/check-runs`),
        api.all(combinedStatus, `/commits/${segment(commit)}/status`),
      ]);
      const replaced = await replacedSuites(api, commit, jobs);
      const counted = jobs.filter(({ suite }) => suite === null || !replaced.has(suite));
      return sortChecks([...counted.map(({ suite: _, ...check }) => check), ...statuses]);
    },
    setCheck: (report) => (appId ? putCheckRun(api, appId, report) : postStatus(api, report)),
  };
}
