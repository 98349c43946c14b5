import * as z from "zod";
import { type CiArtifact, type ForgeCheck, sortChecks } from "../../../core/forges/checks.ts";
import type { Part } from "../adapter.ts";
import { type ForgeClient, segment } from "../http/client.ts";
import { id, optionalText } from "../shapes.ts";
import { stateOf } from "./shapes.ts";

/** GitLab lists a commit's jobs and its outside statuses together. */
const status = z
  .object({
    id,
    name: z.string(),
    status: z.string(),
    allow_failure: z.boolean().nullish(),
    description: optionalText,
    target_url: optionalText,
  })
  .transform(
    ({ id, name, status, allow_failure, description, target_url }): ForgeCheck => ({
      id,
      name,
      // A manual job that may fail is optional, and holds nothing up.
      state: status === "manual" && allow_failure ? "skipped" : stateOf(status),
      summary: description,
      url: target_url,
    }),
  );

const pipeline = z.object({
  id,
  name: optionalText,
  sha: z.string(),
  status: z.string(),
  source: optionalText,
  web_url: optionalText,
});

const job = z.object({
  id,
  name: z.string(),
  artifacts_file: z.object({ size: z.int().nullish() }).nullish(),
});

export function gitlabChecks(
  api: ForgeClient,
): Part<"checks" | "setCheck" | "runs" | "artifacts" | "download"> {
  return {
    async checks(commit) {
      const path = `/repository/commits/${segment(commit)}/statuses`;
      return sortChecks(await api.all(z.array(status), path));
    },
    setCheck: ({ commit, name, conclusion, title, url }) =>
      api.tell("POST", `/statuses/${segment(commit)}`, {
        name,
        state: conclusion === "failure" ? "failed" : "success",
        description: title.slice(0, 255).toWellFormed(),
        target_url: url ?? undefined,
      }),
    async runs(sha) {
      const pipelines = await api.all(z.array(pipeline), "/pipelines", { sha });
      // An `external` pipeline is only a folder for statuses, ours among them.
      return pipelines
        .filter(({ source }) => source !== "external")
        .map(({ id, name, status, sha: commit, web_url: url }) => {
          return { id, name: name ?? "pipeline", state: stateOf(status), commit, url };
        });
    },
    async artifacts(runId) {
      const jobs = await api.all(z.array(job), `/pipelines/${segment(runId)}/jobs`);
      return jobs.flatMap(({ id, name, artifacts_file: file }): CiArtifact[] =>
        file ? [{ id, name, sizeBytes: file.size ?? null, expired: false }] : [],
      );
    },
    download: (jobId) => api.download(`/jobs/${segment(jobId)}/artifacts`),
  };
}
