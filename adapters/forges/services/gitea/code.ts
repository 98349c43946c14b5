import * as z from "zod";
import type { ChangedFiles } from "../../../../core/forges/code.ts";
import { forgeLimits } from "../../../../core/platform/limits.ts";
import { type ForgeClient, segment, segments } from "../../http/client.ts";
import { fail, failedAs, missingFileAsNull } from "../../http/errors.ts";
import { listFolders } from "../../listings.ts";
import { filesOfDiff } from "../../patches.ts";
import type { CodePart, Part } from "../../service.ts";
import { patchAllowance } from "../../shapes.ts";
import { changedFile } from "../github/code.ts";
import { commit, pull } from "../github/shapes.ts";
import { treeReader } from "../github/trees.ts";
import { compareTrees } from "./trees.ts";

/** Gitea's largest page, unless its admin has raised it. */
export const fullPages = { limit: 50, page: 1 };

const bare = { stat: false, files: false, verification: false };
const commits = z.array(commit);

/** A pull request shows a new head at once, and its diff a moment later. */
export async function readChange(
  api: ForgeClient,
  number: number,
): Promise<ChangedFiles & { head: string }> {
  const { head, state } = await api.get(pull, `/pulls/${number}`);
  const { sha } = await api.get(
    commit,
    `/git/commits/${segment(`refs/pull/${number}/head`)}`,
    bare,
  );
  if (state === "open" && sha !== head.sha) fail("unknown", "Gitea is still taking a push.");

  try {
    const diff = await api.bytes(`/pulls/${number}.diff`, forgeLimits.replyBytes);
    const files = patchAllowance()(filesOfDiff(new TextDecoder().decode(diff)));
    return { files, complete: true, head: sha };
  } catch (error) {
    if (!failedAs(error, "too_large")) throw error;
    // This list has no patches, so each file is at least named as unread.
    const named = await api.list(z.array(changedFile), `/pulls/${number}/files`, fullPages);
    return { files: named.rows, complete: named.complete, head: sha };
  }
}

export function giteaCode(api: ForgeClient): CodePart & Part<"list"> {
  const commitAt = (ref: string) => api.get(commit, `/git/commits/${segment(ref)}`, bare);

  async function isAncestor(ancestor: string, descendant: string): Promise<boolean> {
    const { sha: not } = await commitAt(descendant);
    return (
      (await api.get(commits, "/commits", { ...bare, sha: ancestor, not, limit: 1 })).length === 0
    );
  }

  /** The newest of the commits at which the head's own history meets the base's. */
  async function mergeBase(base: string, head: string): Promise<string> {
    const own = await api.all(commits, "/commits", { ...bare, ...fullPages, sha: head, not: base });
    const inside = new Set(own.map(({ sha }) => sha));
    const edges = new Set(own.flatMap(({ parents }) => parents).filter((sha) => !inside.has(sha)));

    let [newest = own.length === 0 ? head : undefined, ...others] = edges;
    if (!newest) return fail("not_found", `${base} and ${head} have no common ancestor.`);
    for (const other of others) if (await isAncestor(newest, other)) newest = other;
    return newest;
  }

  const file = async (ref: string, path: string, maxBytes: number) =>
    api.bytes(`/raw/${segments(path)}`, maxBytes, { ref }).catch(missingFileAsNull);

  return {
    async changedFiles(number) {
      const { files, complete } = await readChange(api, number);
      return { files, complete };
    },
    async commits(number) {
      const query = { ...bare, ...fullPages };
      const { rows, complete } = await api.list(commits, `/pulls/${number}/commits`, query);
      return { commits: rows.toReversed(), complete };
    },
    commit: commitAt,
    async commitFiles(sha) {
      const diff = await api.bytes(`/git/commits/${segment(sha)}.diff`, forgeLimits.replyBytes);
      return {
        files: patchAllowance()(filesOfDiff(new TextDecoder().decode(diff))),
        complete: true,
      };
    },
    async compare(baseRef, headRef) {
      const [base, head] = await Promise.all([commitAt(baseRef), commitAt(headRef)]);
      const from = await mergeBase(base.sha, head.sha);
      return { files: await compareTrees(api, from, head.sha), complete: true, mergeBase: from };
    },
    isAncestor,
    file,
    list: (ref, folders) => listFolders(treeReader(api, ref), ref, folders),
    archive: (ref) => api.download(`/archive/${segment(ref)}.tar.gz`),
  };
}
