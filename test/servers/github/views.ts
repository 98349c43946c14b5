import { people } from "../forge/repository.ts";

// How GitHub shows a test repository's state. `test/corpus` holds these to GitHub's OpenAPI.

const web = (repo) => `https://github.example/${repo.path}`;

export const user = ({ id, login, bot }) => ({ id, login, type: bot ? "Bot" : "User" });

const authored = ({ author }) => ({
  user: user(author),
  author_association: author.access === "write" && !author.concealed ? "MEMBER" : "NONE",
});

export const repository = (repo) => ({
  id: repo.id,
  name: repo.path.split("/")[1],
  full_name: repo.path,
  private: false,
  archived: repo.archived ?? false,
  html_url: web(repo),
  clone_url: repo.remote,
  default_branch: "main",
});

const work = (repo, one, kind) => ({
  id: one.id,
  number: one.number,
  title: one.title,
  body: one.body || null,
  state: one.state === "open" ? "open" : "closed",
  html_url: `${web(repo)}/${kind}/${one.number}`,
  assignees: (one.assignees ?? []).map(user),
  labels: one.labels.map((name) => ({ name })),
  updated_at: one.updatedAt,
  ...authored(one),
});

export const issue = (repo, one) => ({
  ...work(repo, one, "issues"),
  ...(one.head && { pull_request: { html_url: `${web(repo)}/pull/${one.number}` } }),
});

/** As in a list, and in a review's webhook. */
export const listedPull = (repo, one) => ({
  ...work(repo, one, "pull"),
  draft: one.draft,
  merged_at: one.state === "merged" ? one.updatedAt : null,
  merge_commit_sha: one.mergeCommit ?? "f".repeat(40),
  head: {
    ref: one.branch,
    sha: one.head,
    repo: one.fork ? { ...repository(repo), id: 7, full_name: "stranger/fork" } : repository(repo),
  },
  base: { ref: one.baseBranch, sha: one.base, repo: repository(repo) },
});

export const pull = (repo, one) => ({
  ...listedPull(repo, one),
  merged: one.state === "merged",
  merged_by: one.merger ? user(one.merger) : null,
});

export const comment = (repo, one) => ({
  id: one.id,
  body: one.body,
  html_url: `${web(repo)}#comment-${one.id}`,
  created_at: one.createdAt,
  ...authored(one),
  ...(one.path && {
    path: one.path,
    line: one.line,
    side: one.side === "old" ? "LEFT" : "RIGHT",
    start_line: one.startLine ?? null,
    commit_id: one.commit,
    pull_request_review_id: one.reviewId ?? null,
  }),
  ...(one.thread !== one.id && { in_reply_to_id: one.thread }),
});

export const review = (repo, one) => ({
  id: one.id,
  body: one.body,
  state: one.verdict.toUpperCase(),
  commit_id: one.commit,
  html_url: `${web(repo)}#review-${one.id}`,
  submitted_at: one.at,
  ...authored(one),
});

export const commit = ({ sha, parents, author, date, message }) => ({
  sha,
  commit: { message, author: { name: author, date }, committer: { name: author, date } },
  parents: parents.map((parent) => ({ sha: parent })),
});

/** GitHub does not publish the size at which it leaves a patch out. */
const patchLinesAtMost = 20_000;

export const showsPatch = (one) =>
  one.patch !== "" && one.additions + one.deletions <= patchLinesAtMost;

export const file = (one) => ({
  sha: one.blob,
  filename: one.path,
  status: one.status,
  additions: one.additions,
  deletions: one.deletions,
  changes: one.additions + one.deletions,
  ...(one.status === "renamed" && { previous_filename: one.oldPath }),
  ...(showsPatch(one) && { patch: one.patch.replace(/\n$/, "") }),
});

const progress = (repo, { id, name, sha, conclusion }) => ({
  id,
  name,
  head_sha: sha,
  status: conclusion ? "completed" : "in_progress",
  conclusion,
  html_url: `${web(repo)}/runs/${id}`,
  // As for a fork: only the commit tells which pull request this is about.
  pull_requests: [],
});

export const checkRun = (repo, one) => ({
  ...progress(repo, one),
  completed_at: one.conclusion ? one.updatedAt : null,
  check_suite: { id: one.run?.id ?? 1 },
  output: { title: one.title ?? null, summary: one.text ?? null },
  app: { id: one.appId ?? 15368, name: one.appId ? people.app.login : "GitHub Actions" },
});

export const status = (one) => ({
  id: one.id,
  context: one.name,
  state: one.conclusion ?? "pending",
  description: one.title ?? null,
  target_url: one.url ?? null,
});

export const workflowRun = (repo, one) => ({
  ...progress(repo, one),
  workflow_id: repo.runs.find(({ name }) => name === one.name)?.id ?? one.id,
  event: one.event ?? "pull_request",
  check_suite_id: one.id,
  updated_at: one.updatedAt,
});

export const hook = ({ id, url, events, active }) => ({
  id,
  active,
  events,
  config: { url, content_type: "json", secret: "********" },
});
