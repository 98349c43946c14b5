import type { Annotation, CiJob, CiSystem } from "../../ci.ts";
import type { Environment } from "../../service.ts";
import { actionsContext } from "./actions.ts";
import { actionsWorkflow } from "./workflow.ts";

interface JobEvent {
  number?: number;
  pull_request?: {
    number?: number;
    head: { repo?: { full_name?: string } | null };
  };
  before?: string;
  repository?: { default_branch?: string };
}

export function actionsJob(env: Environment, readFile: (path: string) => string): CiJob | null {
  const { GITHUB_REPOSITORY: repository, GITHUB_EVENT_PATH: path, GITHUB_RUN_ID: run } = env;
  if (!repository || !path) return null;

  const event: JobEvent = JSON.parse(readFile(path));
  const { pull_request: pull } = event;
  const site = (env.GITHUB_SERVER_URL || "https://github.com").replace(/\/$/, "");
  // A fork that has been deleted is null.
  const from = pull?.head.repo === null ? null : (pull?.head.repo?.full_name ?? repository);
  return {
    ...actionsContext(env, readFile),
    site,
    apiUrl: env.GITHUB_API_URL || "https://api.github.com",
    repository,
    pullRequest: pull && (pull.number ?? event.number),
    fork: from?.toLowerCase() !== repository.toLowerCase(),
    branch: /^refs\/heads\/(.+)/.exec(env.GITHUB_REF ?? "")?.[1],
    defaultBranch: event.repository?.default_branch,
    before: event.before,
    url: run && `${site}/${repository}/actions/runs/${run}`,
    summaryFile: env.GITHUB_STEP_SUMMARY,
  };
}

/** A runner obeys `::` at the start of a line, and the older `##[` anywhere in one. */
function forLog(text: string): string {
  return text.replaceAll(/(?<!\w)::(?=[\w-])|##\[/g, (mark) => `${mark[0]}\u200b${mark.slice(1)}`);
}

function annotate({ level, title, message, place }: Annotation): string {
  const data = (text: string) => text.replaceAll(/[%\r\n]/g, encodeURIComponent);
  const property = (text: string) => data(text).replaceAll(/[:,]/g, encodeURIComponent);
  const where = place
    ? `file=${property(place.path)},line=${place.startLine},endLine=${place.endLine},`
    : "";
  return `::${level} ${where}title=${property(title)}::${data(message)}`;
}

export const githubCi: CiSystem = {
  forge: "github",
  job: actionsJob,
  tokenVariables: ["GITHUB_TOKEN", "GH_TOKEN"],
  jobAccount: "github-actions[bot]",
  annotate,
  forLog,
  workflow: (plan) =>
    actionsWorkflow(plan, {
      path: ".github/workflows/assay.yml",
      token: "github.token",
      overwrite: true,
      upload: "actions/upload-artifact@ea165f8d65b6e75b540449e92b4886f43607fa02 # v4.6.2",
      download: "actions/download-artifact@d3f86a106a0bac45b974a628896c90dbdf5c8093 # v4.3.0",
    }),
};
