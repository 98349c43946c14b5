import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { vi } from "vitest";
import { parse } from "yaml";
import { launcher } from "../../cli/platform/launch/build.js";
import { sha256 } from "../../core/platform/digest.ts";
import { apiClient } from "../support/api.ts";
import { scratchFolder } from "../support/cli.ts";
import { actionsEnvironment, checkOut } from "../support/job.ts";
import { zipOf } from "../support/zip.ts";

/** Stores one file of a job, by the calls that `upload-artifact` makes. */
async function uploadArtifact(url, context, jobId, content, file) {
  const service = apiClient(
    `${url}/twirp/github.actions.results.api.v1.ArtifactService`,
    context.gitea_runtime_token,
  );
  const artifact = {
    workflowRunBackendId: String(context.run_id),
    workflowJobRunBackendId: String(jobId),
    name: "report",
  };
  const zip = await zipOf({ [file]: content });
  const { signedUploadUrl } = await service.post("/CreateArtifact", { ...artifact, version: 4 });
  await apiClient(signedUploadUrl).put("&comp=block", zip);
  const hash = `sha256:${sha256(zip)}`;
  await service.post("/FinalizeArtifact", { ...artifact, size: zip.length, hash });
}

/**
 * Takes a repository's jobs from Gitea as a runner does, each with its real event and token, and
 * runs their shell steps. No `uses` step runs: the checkout is made here, the artifact is a folder
 * that the jobs share, and this checkout's command is linked where the workflow installs it.
 */
export async function registerRunner({ url, tokens }, path) {
  const owner = apiClient(`${url}/api/v1/repos/${path}`, tokens.owner);
  const { token } = await owner.post("/actions/runners/registration-token");
  const service = apiClient(`${url}/api/actions/runner.v1.RunnerService`);
  const { runner } = await service.post("/Register", {
    name: "test",
    token,
    labels: ["ubuntu-latest"],
  });
  const identity = { "x-runner-uuid": runner.uuid, "x-runner-token": runner.token };

  const temporary = scratchFolder();
  mkdirSync(join(temporary, "assay/node_modules/.bin"), { recursive: true });
  symlinkSync(launcher, join(temporary, "assay/node_modules/.bin/assay"));

  return async function nextJob() {
    const { id, context, secrets, workflowPayload } = await vi.waitUntil(
      async () => (await service.post("/FetchTask", {}, identity)).task,
      { timeout: 60_000, interval: 200 },
    );
    const [{ steps }] = Object.values(parse(atob(workflowPayload)).jobs);
    const { server_url: site, api_url: apiUrl, repository, event } = context;
    const cwd = checkOut(`${url}/${path}.git`, event.pull_request.head.sha);
    const env = {
      ...actionsEnvironment({ site, apiUrl, repository, event }),
      GITEA_ACTIONS: "true",
      RUNNER_TEMP: temporary,
      XDG_CACHE_HOME: scratchFolder(),
    };
    const secretIn = (expression) =>
      [...expression.matchAll(/secrets\.(\w+)/g)].map(([, name]) => secrets[name]).find(Boolean) ??
      "";
    const starts = steps
      .filter(({ run, name }) => run && name !== "Install Assay")
      .map(({ run, env: own = {} }) => () => {
        const given = Object.fromEntries(
          Object.entries(own).map(([name, value]) => [name, secretIn(value)]),
        );
        const options = { cwd, env: { ...env, ...given }, reject: false, detached: true };
        return execa("bash", ["-e", "-c", run], options);
      });
    const end = () =>
      service.post(
        "/UpdateTask",
        { state: { id, result: "RESULT_SUCCESS", stoppedAt: new Date() } },
        identity,
      );
    const upload = (file) => uploadArtifact(url, context, id, readFileSync(join(cwd, file)), file);
    return { starts, upload, end };
  };
}
