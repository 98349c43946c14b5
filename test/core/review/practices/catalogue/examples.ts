import { parseUnifiedDiff } from "../../../../../core/platform/diffs/parse.ts";
import {
  checksContract,
  commitsContract,
  descriptionOf,
  discussionContract,
  reviewContract,
} from "../../../../../core/review/examine/sources/contracts.ts";
import { passage } from "../../../../../core/review/examine/sources/passages.ts";
import { diffOfHunks } from "../../../../../core/review/practices/eval/case.ts";

// Built from parts, so that no scanner takes this file for a leak.
export const token = ["ghp", "R7mK2xVb9QwL4nZc8TyH3sJd6FgP1aUe5oXi"].join("_");

export const changed = (files) => ({ sources: { diff: parseUnifiedDiff(diffOfHunks(files)) } });
export const signed = (...lines) => lines.map((line) => `+${line}`).join("\n");
export const added = (path, ...lines) => changed({ [path]: signed(...lines) });
export const scanned = (path, ...lines) => ({ sources: { file: passage(path, lines.join("\n")) } });
export const described = (body) => ({ sources: { description: descriptionOf("A title", body) } });
export const checked = (state) => ({
  sources: { checks: checksContract.parse([{ name: "build", state }]) },
});
export const reviewed = (review) => ({
  sources: { review: reviewContract.parse({ id: "1", ...review }) },
});
export const committed = (message, parents = 1) => ({
  sources: { commits: commitsContract.parse([{ sha: "a1b2c3d", message, parents }]) },
});

/** A hunk from the middle of a file, which may begin inside a string or a comment. */
export function midway(path, hunk) {
  const diff = diffOfHunks({ [path]: hunk }).replace(/@@ -1(,\d+) \+1/, "@@ -40$1 +40");
  return { sources: { diff: parseUnifiedDiff(diff) } };
}

export function discussed(discussion, merger = "author") {
  const person = (login) => ({ id: login, login, bot: false });
  return {
    record: { author: person("author"), merger: person(merger) },
    sources: { ...described("").sources, discussion: discussionContract.parse(discussion) },
  };
}

export function withCheckout(work, files) {
  return { ...work, checkout: { readFile: async (path) => files[path] ?? null } };
}
