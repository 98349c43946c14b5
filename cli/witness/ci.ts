import { readFileSync } from "node:fs";
import { ApiClient } from "../platform/client/client.ts";
import { type ClientOptions, clientFor } from "../platform/client/command.ts";
import { serverAddress } from "../platform/client/login.ts";
import { CliError } from "../platform/terminal.ts";

export interface CiContext {
  /** The pull request's own head, never the merge commit that CI may have checked out. */
  head: string | undefined;
  base: string | undefined;
  title: string;
  body: string;
  /** Set in a branch pipeline, which knows of no merge request. */
  branch: string | undefined;
  job: string | undefined;
  /** Rises when the job is run again. */
  round: number;
}

interface GitHubEvent {
  pull_request?: {
    title?: string;
    body?: string | null;
    head: { sha: string };
    base: { sha: string };
  };
  workflow_run?: { head_sha: string };
}

/** What GitHub Actions or GitLab CI says of the change under test. */
export function ciContext(): CiContext {
  const { env } = process;
  const event: GitHubEvent = env.GITHUB_EVENT_PATH
    ? JSON.parse(readFileSync(env.GITHUB_EVENT_PATH, "utf8"))
    : {};
  const { pull_request: pull, workflow_run: run } = event;
  return {
    head:
      pull?.head.sha ??
      run?.head_sha ??
      (env.GITHUB_SHA || env.CI_MERGE_REQUEST_SOURCE_BRANCH_SHA || env.CI_COMMIT_SHA),
    base: pull?.base.sha ?? env.CI_MERGE_REQUEST_DIFF_BASE_SHA,
    title: pull?.title ?? env.CI_MERGE_REQUEST_TITLE ?? "",
    body: pull?.body ?? env.CI_MERGE_REQUEST_DESCRIPTION ?? "",
    branch: env.CI_COMMIT_BRANCH,
    job: env.GITHUB_JOB ?? env.CI_JOB_NAME,
    round: Number(env.GITHUB_RUN_ATTEMPT ?? env.CI_JOB_ID) || 0,
  };
}

/** A token if one is set, and otherwise the job's own identity on GitHub Actions. */
export async function reporterClient(
  options: ClientOptions & { project: string },
): Promise<ApiClient> {
  const {
    ASSAY_TOKEN,
    ASSAY_URL,
    ACTIONS_ID_TOKEN_REQUEST_URL: issuer,
    ACTIONS_ID_TOKEN_REQUEST_TOKEN: bearer,
  } = process.env;
  const workspace = options.workspace ?? process.env.ASSAY_WORKSPACE;
  if (ASSAY_TOKEN || !issuer || !ASSAY_URL || !workspace) return clientFor(options);

  const server = serverAddress(ASSAY_URL);
  const request = new URL(issuer);
  request.searchParams.set("audience", server);
  const response = await fetch(request, { headers: { authorization: `Bearer ${bearer}` } }).catch(
    () => null,
  );
  if (!response?.ok)
    throw new CliError(
      "GitHub gave no OIDC token. The job needs the permission `id-token: write`.",
    );

  const { value } = (await response.json()) as { value: string };
  const stranger = new ApiClient({ server, workspace, token: "none" });
  const { token } = await stranger.post<{ token: string }>("/v1/oidc/github", {
    workspace,
    project: options.project,
    token: value,
  });
  return new ApiClient({ server, workspace, token });
}
