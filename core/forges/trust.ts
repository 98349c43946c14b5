import type { Account, WorkRecord } from "./record.ts";

/**
 * Whose permission decides whether this work is a stranger's. Null if nobody need be asked. A
 * payload can show that someone belongs, but never that they do not: GitHub reports a private
 * member of an organisation as `CONTRIBUTOR` or `NONE`, and the others report nothing.
 */
export function accountToVouchFor({ trusted, review, author }: WorkRecord): Account | null {
  if (trusted) return null;
  return review ? review.reviewer : author;
}

/** Only someone who may write to a repository can have put a branch in it. */
export function isOwnBranch({ kind, fork }: Pick<WorkRecord, "kind" | "fork">): boolean {
  return kind === "pull_request" && !fork;
}
