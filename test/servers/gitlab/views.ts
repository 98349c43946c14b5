import { createHash } from "node:crypto";

// How GitLab shows a test repository's state, after its API reference.

export const web = (repo) => `https://gitlab.example/${repo.path}`;

export const user = ({ id, login }) => ({ id, username: login });

export const project = (repo) => ({
  id: repo.id,
  path_with_namespace: repo.path,
  web_url: web(repo),
  http_url_to_repo: repo.remote,
  default_branch: "main",
  archived: repo.archived ?? false,
});

/** The fields that the API and webhooks share. */
export const attributes = (repo, one) => ({
  id: one.id,
  iid: one.number,
  title: one.title,
  description: one.body || null,
  state: one.state === "open" ? "opened" : one.state,
  ...(one.head
    ? {
        draft: one.draft,
        source_branch: one.branch,
        target_branch: one.baseBranch,
        source_project_id: one.fork ? 7 : repo.id,
        target_project_id: repo.id,
        merge_commit_sha: one.mergeCommit ?? null,
      }
    : { project_id: repo.id, confidential: one.confidential ?? false }),
});

export const address = (repo, one) =>
  `${web(repo)}/-/${one.head ? "merge_requests" : "issues"}/${one.number}`;

export const listedWork = (repo, one) => ({
  ...attributes(repo, one),
  web_url: address(repo, one),
  author: user(one.author),
  assignees: (one.assignees ?? []).map(user),
  labels: one.labels,
  // The API is exact to the millisecond, and webhooks to the second.
  updated_at: one.updatedAt.replace("Z", ".417Z"),
  ...(one.head && { sha: one.head, merge_user: one.merger ? user(one.merger) : null }),
});

export const diffRefs = (repo, one) => ({
  base_sha: repo.bare.mergeBase(one.base, one.head),
  start_sha: one.base,
  head_sha: one.head,
});

export function work(repo, one) {
  if (!one.head) return listedWork(repo, one);
  const files = repo.bare.diff(one.base, one.head).length;
  const changes_count = files > 1000 ? "1000+" : String(files);
  const diff_refs = one.preparing ? null : diffRefs(repo, one);
  return { ...listedWork(repo, one), changes_count, diff_refs };
}

export const discussionId = ({ thread }) => createHash("sha1").update(String(thread)).digest("hex");

export const note = (one) => ({
  id: one.id,
  type: one.path ? "DiffNote" : null,
  body: one.body,
  author: user(one.author),
  system: one.system ?? false,
  created_at: one.createdAt,
  ...(one.path && {
    resolved: one.resolved ?? false,
    position: one.position ?? { new_path: one.path, new_line: one.line },
  }),
});

const patchBytesAtMost = 200 * 1024;

export function diff(one) {
  const too_large = one.patch.length > patchBytesAtMost;
  const text = one.binary ? `Binary files a/${one.oldPath} and b/${one.path} differ\n` : one.patch;
  return {
    old_path: one.oldPath,
    new_path: one.path,
    a_mode: one.oldMode,
    b_mode: one.newMode,
    diff: too_large ? "" : text,
    new_file: one.status === "added",
    renamed_file: one.status === "renamed",
    deleted_file: one.status === "removed",
    collapsed: false,
    too_large,
  };
}

export const commit = ({ sha, parents, author, date, message }) => ({
  id: sha,
  message: `${message}\n`,
  author_name: author,
  parent_ids: parents,
  committed_date: date,
});

const statuses = { failure: "failed", cancelled: "canceled", action_required: "manual" };

export const statusOf = ({ conclusion, queued }) =>
  statuses[conclusion] ?? conclusion ?? (queued ? "pending" : "running");

export const refOf = (repo, { ref, sha }) =>
  ref ?? repo.work.find(({ head }) => head === sha)?.branch ?? "main";

export const status = (repo, one) => ({
  id: one.id,
  sha: one.sha,
  ref: refOf(repo, one.run ?? one),
  pipeline_id: one.run?.id,
  name: one.name,
  status: statusOf(one),
  allow_failure: one.allowFailure ?? false,
  description: one.title ?? null,
  target_url: one.url ?? null,
});

/** As Gitlab::Ci::Status::Composite has it: outside statuses count as jobs do. */
function compositeStatus(repo, run) {
  const jobs = repo.checks.filter((one) => one.run === run);
  if (jobs.length === 0) return statusOf(run);

  const all = jobs.map((job) => (job.allowFailure && job.conclusion ? "success" : statusOf(job)));
  if (all.every((one) => one === "pending")) return "pending";
  if (all.includes("pending")) return "running";
  return (
    ["running", "manual", "failed", "canceled", "success"].find((one) => all.includes(one)) ??
    "skipped"
  );
}

export const pipeline = (repo, one) => ({
  id: one.id,
  name: one.name,
  sha: one.sha,
  ref: refOf(repo, one),
  status: compositeStatus(repo, one),
  source: one.source ?? "push",
  web_url: `${web(repo)}/-/pipelines/${one.id}`,
});

/** The one that "Pipelines must succeed" reads: a merge request's own first, and then the newest. */
export function headPipeline(repo, { head }) {
  const runs = repo.runs.filter(({ sha }) => sha === head);
  const run = runs.findLast(({ source }) => source === "merge_request_event") ?? runs.at(-1);
  return run ? pipeline(repo, run) : null;
}
