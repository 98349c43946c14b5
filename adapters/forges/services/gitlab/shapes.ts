import * as z from "zod";
import type { CheckState } from "../../../../core/forges/checks.ts";
import type { Repository } from "../../../../core/forges/forge.ts";
import {
  type Account,
  isOwnBranch,
  type WorkRecord,
  workRecord,
} from "../../../../core/forges/record.ts";
import { id, listOf, moment, optionalText, text } from "../../shapes.ts";

/** Most replies do not say who is a bot, but the accounts of access tokens are named to a pattern. */
export function accountOf(id: string, login: string, bot = false): Account {
  return { id, login, bot: bot || /^(project|group)_\d+_bot|^service_account_/.test(login) };
}

export const user = z
  .object({ id, username: z.string(), bot: z.boolean().optional() })
  .transform(({ id, username, bot }) => accountOf(id, username, bot));

export const optionalUser = user.nullish().transform((account) => account ?? null);

export const project = z
  .object({
    id,
    path_with_namespace: z.string(),
    web_url: text,
    http_url_to_repo: text,
    default_branch: text,
    archived: z.boolean().default(false),
  })
  .transform(
    (found): Repository => ({
      id: found.id,
      path: found.path_with_namespace,
      url: found.web_url,
      cloneUrl: found.http_url_to_repo,
      defaultBranch: found.default_branch,
      archived: found.archived,
      installationId: null,
    }),
  );

/** The fields that the API and webhooks share. Those after `updated_at` are a merge request's. */
export const workFields = z.object({
  iid: z.int(),
  title: z.string(),
  description: text,
  state: z.string(),
  confidential: z.boolean().nullish(),
  updated_at: moment,
  draft: z.boolean().nullish(),
  work_in_progress: z.boolean().nullish(),
  source_branch: optionalText,
  target_branch: optionalText,
  source_project_id: id.nullish(),
  target_project_id: id.nullish(),
  merge_commit_sha: optionalText,
  squash_commit_sha: optionalText,
});

type Particulars = Pick<WorkRecord, "kind" | "labels" | "head"> & Partial<WorkRecord>;

export function recordOf(work: z.infer<typeof workFields>, particulars: Particulars): WorkRecord {
  // `locked` is the moment of merging, and counts as open.
  const state = work.state === "closed" || work.state === "merged" ? work.state : "open";
  const fork = work.source_project_id !== work.target_project_id;
  // A fast-forward makes no commit of its own.
  const landed = work.merge_commit_sha ?? work.squash_commit_sha ?? particulars.head;

  return workRecord.parse({
    number: work.iid,
    title: work.title,
    body: work.description,
    state,
    draft: work.draft ?? work.work_in_progress ?? false,
    trusted: isOwnBranch({ kind: particulars.kind, fork }),
    headRef: work.source_branch,
    baseRef: work.target_branch,
    fork,
    mergeCommit: state === "merged" ? landed : null,
    updatedAt: work.updated_at,
    ...particulars,
    labels: particulars.labels.toSorted(),
  });
}

export const work = workFields.extend({
  web_url: optionalText,
  author: optionalUser,
  assignees: listOf(user),
  merge_user: optionalUser,
  labels: listOf(z.string()),
  sha: optionalText,
  changes_count: optionalText,
  diff_refs: z
    .object({ base_sha: optionalText, start_sha: optionalText, head_sha: optionalText })
    .nullish(),
});
export type Work = z.infer<typeof work>;

export function workRecordOf(kind: WorkRecord["kind"], found: Work): WorkRecord {
  const { web_url: url, author, assignees, merge_user: merger, labels, sha: head } = found;
  const base = found.diff_refs?.base_sha ?? null;
  return recordOf(found, { kind, url, author, assignees, merger, labels, head, base });
}

/** GitLab gives an approval no id and no text. A person has at most one on a merge request. */
export function approvalRecord(
  of: WorkRecord,
  reviewer: Account,
  verdict: "approved" | "dismissed",
): WorkRecord {
  const review = { id: `${of.number}-${reviewer.id}`, reviewer, verdict };
  return { ...of, kind: "pull_request_review", body: "", trusted: true, review };
}

const states: Record<string, CheckState> = {
  success: "passed",
  failed: "failed",
  canceled: "cancelled",
  skipped: "skipped",
  manual: "waiting",
};

export function stateOf(status: string): CheckState {
  return states[status] ?? "pending";
}
