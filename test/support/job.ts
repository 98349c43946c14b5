import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { scratchFolder } from "./cli.ts";

export const shop = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
  "src/price.js": "export function price(count) {\n  return count * 10;\n}\n",
  "test/price.test.js": `import assert from "node:assert";
import { test } from "node:test";
import { price } from "../src/price.js";

test("one costs ten", () => assert.equal(price(1), 10));
`,
};

/** No test runs its third line. */
export const discount = {
  "src/price.js":
    "export function price(count) {\n  if (count > 10) {\n    return count * 9;\n  }\n  return count * 10;\n}\n",
};

/** A script finds the problem on its first line. */
export const conflict = { "notes.txt": "<<<<<<< HEAD\none\n=======\ntwo\n>>>>>>> topic\n" };

/** As a CI job checks out: one commit deep, on no branch. */
export function checkOut(remote, commit) {
  const folder = scratchFolder();
  const git = (...args) => execaSync("git", args, { cwd: folder });
  git("init", "--quiet");
  git("remote", "add", "origin", remote);
  git("fetch", "--quiet", "--depth=1", "origin", commit);
  git("checkout", "--quiet", "--detach", "FETCH_HEAD");
  return folder;
}

/** The variables of a job of GitHub Actions or Gitea Actions. */
export function actionsEnvironment({ site, apiUrl, repository, event }) {
  const folder = scratchFolder();
  writeFileSync(join(folder, "event.json"), JSON.stringify(event));
  return {
    GITHUB_ACTIONS: "true",
    GITHUB_SERVER_URL: site,
    GITHUB_API_URL: apiUrl,
    GITHUB_REPOSITORY: repository,
    GITHUB_EVENT_PATH: join(folder, "event.json"),
    GITHUB_STEP_SUMMARY: join(folder, "summary.md"),
    GITHUB_RUN_ID: "7",
    GITHUB_RUN_NUMBER: "7",
    RUNNER_TEMP: folder,
  };
}

/** The variables of a job for a pull request on a loopback forge, at its present head. */
export function jobEnvironment(server, repo, { number, title, body, head, base, fork }) {
  if (server.forge === "gitlab") {
    return {
      CI_API_V4_URL: server.apiUrl,
      CI_PROJECT_PATH: repo.path,
      CI_COMMIT_SHA: head,
      CI_JOB_URL: `${server.url}/${repo.path}/-/jobs/7`,
      CI_MERGE_REQUEST_IID: String(number),
      CI_MERGE_REQUEST_TITLE: title,
      CI_MERGE_REQUEST_DESCRIPTION: body,
      CI_MERGE_REQUEST_DIFF_BASE_SHA: base,
    };
  }
  const from = { full_name: fork ? "stranger/shop" : repo.path };
  const pull = { number, title, body, head: { sha: head, repo: from }, base: { sha: base } };
  const { url: site, apiUrl } = server;
  return actionsEnvironment({ site, apiUrl, repository: repo.path, event: { pull_request: pull } });
}
