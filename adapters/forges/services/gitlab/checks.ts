import * as z from "zod";
import {
  type CheckReport,
  type CheckState,
  type CiArtifact,
  type ForgeCheck,
  isOwnCheck,
  reviewCheck,
  sortChecks,
} from "../../../../core/forges/checks.ts";
import { clip } from "../../../../core/platform/wording.ts";
import { type ForgeClient, segment } from "../../http/client.ts";
import type { Part } from "../../service.ts";
import { id, optionalText } from "../../shapes.ts";
import { stateOf } from "./shapes.ts";

/** GitLab lists the jobs and outside statuses of all a commit's pipelines together. */
const status = z.object({
  id,
  name: z.string(),
  status: z.string(),
  ref: optionalText,
  pipeline_id: z.int().nullish(),
  allow_failure: z.boolean().nullish(),
  description: optionalText,
  target_url: optionalText,
});
type Status = z.infer<typeof status>;

const pipeline = z.object({
  id: z.int(),
  name: optionalText,
  sha: z.string(),
  ref: optionalText,
  status: z.string(),
  source: optionalText,
  web_url: optionalText,
});
type Pipeline = z.infer<typeof pipeline>;

function checkOf(found: Status): ForgeCheck {
  const state = stateOf(found.status);
  const excused = found.allow_failure && ["failed", "cancelled", "waiting"].includes(state);
  return {
    id: found.id,
    name: found.name,
    state: excused ? "skipped" : state,
    summary: found.description,
    url: found.target_url,
    ...(excused && state === "failed" && { allowedToFail: true }),
    ...(found.pipeline_id && { pipeline: found.pipeline_id }),
  };
}

/** An older GitLab does not name a status's pipeline. */
function statusesIn({ id, ref }: Pipeline, statuses: Status[]): Status[] {
  return statuses.filter((one) => (one.pipeline_id ? one.pipeline_id === id : one.ref === ref));
}

/** A job counts as it last ran for its branch or merge request. */
function newestOfEach(statuses: Status[]): Status[] {
  const oldestFirst = statuses.toSorted(
    (a, b) => (a.pipeline_id ?? 0) - (b.pipeline_id ?? 0) || Number(a.id) - Number(b.id),
  );
  return [...new Map(oldestFirst.map((one) => [`${one.ref} ${one.name}`, one])).values()];
}

const worstFirst: CheckState[] = ["pending", "waiting", "failed", "cancelled", "passed"];

/** GitLab counts our status in a pipeline's own, so such a pipeline is judged by its other jobs. */
function stateWithoutOurs(found: Pipeline, statuses: Status[]): CheckState {
  const { checks, own } = sortChecks(statusesIn(found, statuses).map(checkOf));
  if (own.length === 0) return stateOf(found.status);

  // Jobs behind a manual one stay `created` until a person starts it.
  const blocked = checks.some(({ state }) => state === "waiting");
  const states = statusesIn(found, statuses)
    .filter((one) => !isOwnCheck(one.name) && !(blocked && one.status === "created"))
    .map((one) => checkOf(one).state);
  return worstFirst.find((state) => states.includes(state)) ?? "skipped";
}

function newestOfEachRef(pipelines: Pipeline[]): Pipeline[] {
  const oldestFirst = pipelines.toSorted((a, b) => a.id - b.id);
  return [...new Map(oldestFirst.map((one) => [one.ref, one])).values()];
}

/** GitLab refuses to change a status that stays pending, so these words serve until it passes. */
const pendingWords = {
  gate: "Pending until a judge accepts this commit",
  review: "The review has not ended",
};

/** A refused attempt goes on, so its gate stays pending. A review ends, and its status says how. */
function statusOf({ name, conclusion, title }: CheckReport): {
  state: string;
  description: string;
} {
  const ofReview = name === reviewCheck;
  if (conclusion === "pending" || (conclusion === "failure" && !ofReview)) {
    return { state: "pending", description: ofReview ? pendingWords.review : pendingWords.gate };
  }
  const states = {
    success: "success",
    neutral: "success",
    failure: "failed",
    cancelled: "canceled",
  };
  return { state: states[conclusion], description: clip(title, 255) };
}

const job = z.object({
  id,
  name: z.string(),
  artifacts_file: z.object({ size: z.int().nullish() }).nullish(),
});

export function gitlabChecks(
  api: ForgeClient,
): Part<"checks" | "setCheck" | "runs" | "artifacts" | "download"> {
  const statusesAt = (commit: string): Promise<Status[]> =>
    api.all(z.array(status), `/repository/commits/${segment(commit)}/statuses`);
  const pipelinesAt = (sha: string): Promise<[Pipeline[], Status[]]> =>
    Promise.all([api.all(z.array(pipeline), "/pipelines", { sha }), statusesAt(sha)]);

  /**
   * A status joins a pipeline, or makes one, and that pipeline decides the merge. A success would
   * make a green pipeline out of nothing, so a neutral check is written only to lift an earlier one,
   * and a review's check, which no judge stands behind, never makes a pipeline.
   */
  async function setCheck(report: CheckReport): Promise<null> {
    const { commit, name, conclusion, url } = report;
    const [pipelines, statuses] = await pipelinesAt(commit);
    const order = { name, ...statusOf(report), target_url: url ?? undefined };
    const path = `/statuses/${segment(commit)}`;
    const makesOne = conclusion !== "neutral" && name !== reviewCheck;
    if (pipelines.length === 0 && makesOne) return api.tell("POST", path, order);

    // Any of these may be the pipeline that a merge request is checked against.
    const deciding = conclusion === "neutral" ? [] : newestOfEachRef(pipelines);
    for (const found of pipelines) {
      const jobs = statusesIn(found, statuses);
      const ours = jobs.find((one) => one.name === name);
      // A pipeline that failed before it had a job would take its whole state from ours.
      const wanted = ours !== undefined || (deciding.includes(found) && jobs.length > 0);
      const done =
        order.state === "pending"
          ? ours && stateOf(ours.status) === "pending"
          : ours?.status === order.state && ours.description === order.description;
      if (wanted && !done) {
        await api.tell("POST", path, { ...order, ref: found.ref, pipeline_id: found.id });
      }
    }
    return null;
  }

  return {
    setCheck,
    checks: async (commit) => sortChecks(newestOfEach(await statusesAt(commit)).map(checkOf)),
    async runs(sha) {
      const [pipelines, statuses] = await pipelinesAt(sha);
      const counted = newestOfEach(statuses).filter(({ name }) => !isOwnCheck(name));
      // An `external` pipeline is only a folder for statuses, ours among them.
      const ran = pipelines.filter(({ source }) => source !== "external");
      const newest = newestOfEachRef(ran);
      return ran
        .filter((found) => newest.includes(found) || statusesIn(found, counted).length > 0)
        .map((found) => ({
          id: String(found.id),
          name: found.name ?? "pipeline",
          state: stateWithoutOurs(found, statuses),
          commit: found.sha,
          url: found.web_url,
        }));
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
