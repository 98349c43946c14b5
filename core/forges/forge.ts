import type { CheckReport, CiArtifact, CiRun, CommitChecks } from "./checks.ts";
import type { ChangedFiles, Commits, Comparison, Download, ForgeCommit, Listing } from "./code.ts";
import type { Answer } from "./failure.ts";
import type { Account, WorkRecord } from "./record.ts";
import type { Comments, ForgeComment, LineNote } from "./talk.ts";

/** A pull request or an issue. A pull request review's comments go to its pull request. */
export interface WorkName {
  kind: "pull_request" | "issue";
  number: number;
}

export interface WorkQuery {
  kind: WorkName["kind"];
  state: "open" | "all";
  /** Leaves out work that last changed before this moment. */
  updatedSince?: number;
  /** From 1. */
  page?: number;
}

export interface WorkPage {
  /** Most recently changed first, except that Gitea lists issues by age. */
  records: WorkRecord[];
  nextPage: number | null;
}

export interface Repository {
  id: string;
  path: string;
  url: string;
  cloneUrl: string;
  defaultBranch: string;
  archived: boolean;
  installationId: string | null;
}

/** One repository on any forge. Nothing here pushes or merges. */
export interface Forge {
  repository(): Answer<Repository>;
  /** The account that posts. Only its comments count in a readback. */
  self(): Answer<Account>;
  canWrite(account: Account): Answer<boolean>;

  /** Records come masked. `as_written` is for a caller that masks by its own rule. */
  work(name: WorkName, form?: "as_written"): Answer<WorkRecord>;
  listWork(query: WorkQuery): Answer<WorkPage>;
  /** The submitted reviews of a pull request, as records of kind `pull_request_review`. */
  reviews(pullRequest: WorkRecord): Answer<WorkRecord[]>;
  /** At the pull request's head of the moment: read `work` afterwards to learn which that was. */
  changedFiles(pullRequest: number): Answer<ChangedFiles>;
  commits(pullRequest: number): Answer<Commits>;

  /** By SHA, branch or tag. */
  commit(ref: string): Answer<ForgeCommit>;
  /** What one commit changes against its first parent, in one request. */
  commitFiles(sha: string): Answer<ChangedFiles>;
  compare(base: string, head: string): Answer<Comparison>;
  /** True as well when the two are one commit. */
  isAncestor(ancestor: string, descendant: string): Answer<boolean>;
  /** Null if the commit has no such file. Past `maxBytes` it fails as `too_large`. */
  file(commit: string, path: string, maxBytes: number): Answer<Uint8Array | null>;
  /** What is directly in these folders. One that the commit lacks has no entries. */
  list(commit: string, folders: string[]): Answer<Listing>;
  /** A gzipped tar, whose entries all sit in one top folder of any name. */
  archive(commit: string): Answer<Download>;

  /**
   * From both places, unless one is named. Each place costs a request for every page, and so does
   * `with_resolution` where a forge tells that apart from the comments.
   */
  comments(
    name: WorkName,
    place?: ForgeComment["place"],
    detail?: "with_resolution",
  ): Answer<Comments>;
  postComment(name: WorkName, body: string): Answer<ForgeComment>;
  /** Adds to the thread that `ForgeComment.threadId` names. `not_found` if it is gone. */
  reply(name: WorkName, threadId: string, body: string): Answer<null>;
  editComment(
    name: WorkName,
    comment: Pick<ForgeComment, "id" | "place">,
    body: string,
  ): Answer<ForgeComment>;
  /**
   * One request, where the forge allows. `comments` gives the notes' ids. After `refused`, none
   * was posted; after `unknown`, any of them may have been.
   */
  postNotes(pullRequest: number, head: string, notes: LineNote[]): Answer<null>;

  checks(commit: string): Answer<CommitChecks>;
  /** A check run from an app, else a commit status. It replaces ours of the same name. */
  setCheck(report: CheckReport): Answer<null>;
  /** Those that count: a run that a newer one has replaced is left out, as are its checks. */
  runs(commit: string): Answer<CiRun[]>;
  artifacts(runId: string): Answer<CiArtifact[]>;
  /** A zip, or the one file as it was uploaded. `not_found` once it has expired. */
  download(artifactId: string): Answer<Download>;
}

interface PullRequestOrder {
  headRef: string;
  baseRef: string;
  title: string;
  body: string;
}

export interface MergeOrder {
  number: number;
  /** The merge is `refused` if the pull request has moved on from this commit. */
  head: string;
  method: "merge" | "squash" | "rebase";
}

/** What a person's own credentials may do as well. The server is never handed one of these. */
export interface AuthoringForge extends Forge {
  /** The open pull request from this branch of the repository itself. */
  findPullRequest(headRef: string): Answer<WorkRecord | null>;
  createPullRequest(order: PullRequestOrder): Answer<WorkRecord>;
  mergePullRequest(order: MergeOrder): Answer<{ mergeCommit: string | null }>;
}
