import type { ItemAddress } from "../platform/item.ts";
import type { ProjectPlace } from "./record.ts";

/**
 * Checks name no pull request reliably, so they go to their commit's item as `check_changed`. An
 * item that tells it `subscribed` is told `checks` for what has come already and for what follows.
 */
export function commitAddress({ workspaceId, projectId }: ProjectPlace, sha: string): ItemAddress {
  return { workspaceId, projectId, kind: "commit", key: `${projectId}/${sha}` };
}

/** The data of `check_changed`. It only says to look: the forge is asked for the checks' state. */
export interface CheckChange {
  name: string;
  finished: boolean;
  /** On GitLab, the pipeline that it is of. */
  pipeline?: number;
}

/** The data of `subscribed`, and of `ci_followed`, which every head gets and no listing shows. */
export interface CommitSubscription {
  subscriber: ItemAddress;
  /** With `ci_followed`: it is told `ci_moved`, which is no occasion for a review. A higher one is told afresh. */
  round?: number;
}

/** The data of `checks` and `ci_moved`: at least one check of this commit has finished since the last telling. */
export interface ChecksNews {
  commit: string;
}
