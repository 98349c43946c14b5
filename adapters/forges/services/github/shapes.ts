import * as z from "zod";
import type { ForgeCommit } from "../../../../core/forges/code.ts";
import type { Repository } from "../../../../core/forges/forge.ts";
import { type Account, isOwnBranch, type WorkRecord } from "../../../../core/forges/record.ts";
import type { ForgeComment } from "../../../../core/forges/talk.ts";
import { id, listOf, moment, optionalText, text } from "../../shapes.ts";

// Gitea copied these shapes from GitHub, so its adapter reads them too.

export const user = z
  .object({ id, login: z.string(), type: z.string().nullish() })
  .transform(({ id, login, type }): Account => ({ id, login, bot: type === "Bot" }));

/** A deleted account is sent as null. */
export const optionalUser = user.nullish().transform((account) => account ?? null);

export const repository = z
  .object({
    id,
    full_name: z.string(),
    html_url: text,
    clone_url: text,
    default_branch: text,
    archived: z.boolean().nullish(),
  })
  .transform(
    (found): Repository => ({
      id: found.id,
      path: found.full_name,
      url: found.html_url,
      cloneUrl: found.clone_url,
      defaultBranch: found.default_branch,
      archived: found.archived ?? false,
      installationId: null,
    }),
  );

const workFields = {
  number: z.int(),
  title: z.string(),
  body: text,
  html_url: optionalText,
  state: z.string().default("open"),
  user: optionalUser,
  author_association: z.string().nullish(),
  assignees: listOf(optionalUser),
  labels: listOf(z.union([z.string(), z.object({ name: text }).transform(({ name }) => name)])),
  updated_at: moment,
};

export const issue = z.object({ ...workFields, pull_request: z.object({}).nullish() });

const branch = z.object({
  sha: z.string(),
  ref: text,
  repo: z.object({ id: id.optional(), private: z.boolean().nullish() }).nullish(),
});

export const pull = z.object({
  ...workFields,
  draft: z.boolean().nullish(),
  merged: z.boolean().nullish(),
  merged_at: z.string().nullish(),
  merged_by: optionalUser,
  merge_commit_sha: optionalText,
  merge_base: optionalText,
  head: branch,
  base: branch,
});
export type Pull = z.infer<typeof pull>;

const insiders = new Set(["OWNER", "MEMBER", "COLLABORATOR"]);

/** Only someone who was let in can see a private repository at all. */
export function issueRecord(work: z.infer<typeof issue>, isPrivate = false): WorkRecord {
  return {
    kind: "issue",
    number: work.number,
    title: work.title,
    body: work.body,
    url: work.html_url,
    state: work.state === "closed" ? "closed" : "open",
    draft: false,
    author: work.user,
    trusted: isPrivate || insiders.has(work.author_association ?? ""),
    assignees: work.assignees.filter((assignee) => assignee !== null),
    merger: null,
    labels: work.labels.toSorted(),
    head: null,
    base: null,
    headRef: null,
    baseRef: null,
    fork: false,
    mergeCommit: null,
    review: null,
    supplied: {},
    updatedAt: work.updated_at,
  };
}

export function pullRecord(work: Pull): WorkRecord {
  const { head, base } = work;
  const record = issueRecord(work, base.repo?.private ?? false);
  const merged = Boolean(work.merged || work.merged_at);
  const fork = head.repo === null || head.repo?.id !== base.repo?.id;

  return {
    ...record,
    kind: "pull_request",
    state: merged ? "merged" : record.state,
    draft: work.draft ?? false,
    trusted: record.trusted || isOwnBranch({ kind: "pull_request", fork }),
    merger: work.merged_by,
    head: head.sha,
    // Gitea's `base.sha` follows the branch, even past the merge.
    base: work.merge_base ?? base.sha,
    headRef: head.ref,
    baseRef: base.ref,
    fork,
    // Before the merge, this field names a trial commit.
    mergeCommit: merged ? work.merge_commit_sha : null,
  };
}

export const review = z.object({
  id,
  user: optionalUser,
  body: text,
  state: z.string().transform((state) => state.toLowerCase()),
  commit_id: optionalText,
  html_url: optionalText,
  author_association: z.string().nullish(),
  submitted_at: moment.nullish(),
});

type Verdict = NonNullable<WorkRecord["review"]>["verdict"];
const verdicts: Record<string, Verdict> = {
  approved: "approved",
  changes_requested: "changes_requested",
  dismissed: "dismissed",
};

export function reviewRecord(of: WorkRecord, given: z.infer<typeof review>): WorkRecord {
  return {
    ...of,
    kind: "pull_request_review",
    body: given.body,
    url: given.html_url ?? of.url,
    trusted: given.author_association ? insiders.has(given.author_association) : of.trusted,
    head: given.commit_id ?? of.head,
    review: { id: given.id, reviewer: given.user, verdict: verdicts[given.state] ?? "commented" },
    updatedAt: given.submitted_at ?? of.updatedAt,
  };
}

export const commentFields = z.object({
  id,
  body: text,
  user: optionalUser,
  html_url: optionalText,
  path: optionalText,
  line: z.int().nullish(),
  in_reply_to_id: id.nullish(),
  pull_request_review_id: id.nullish(),
  created_at: moment.nullish(),
});

export function commentOf(given: z.infer<typeof commentFields>): ForgeComment {
  return {
    id: given.id,
    place: given.path === null ? "work" : "line",
    threadId: given.in_reply_to_id ?? given.id,
    reviewId: given.pull_request_review_id ?? null,
    body: given.body,
    author: given.user,
    url: given.html_url,
    path: given.path,
    line: given.line ?? null,
    resolved: null,
    createdAt: given.created_at ?? 0,
  };
}

export const comment = commentFields.transform(commentOf);

const signature = z.object({ name: text, date: moment.nullish() }).nullish();

export const commit = z
  .object({
    sha: z.string(),
    commit: z.object({ message: text, author: signature, committer: signature }),
    parents: listOf(z.object({ sha: z.string() })),
  })
  .transform(
    ({ sha, commit, parents }): ForgeCommit => ({
      sha,
      message: commit.message.trimEnd(),
      authorName: commit.author?.name ?? "",
      parents: parents.map((parent) => parent.sha),
      committedAt: commit.committer?.date ?? 0,
    }),
  );
