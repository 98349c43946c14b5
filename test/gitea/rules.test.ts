import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { answerReviews } from "../support/answers.ts";
import { assay } from "../support/cli.ts";
import { reviewing, soon } from "../workers/review/examine/setup.ts";
import { createGiteaRepository, startGitea } from "./gitea.ts";

const gitea = await startGitea();
afterAll(gitea.stop);

const rule = "- Keep money in whole cents.";
const line = "const price = 9.99;";

/** It finds the breach only if the prompt shows the rule among the base's. */
const answer = answerReviews(({ prompt }) => {
  const citations = [{ quote: line }, { source: "rules", path: "AGENTS.md", quote: rule }];
  const shown = prompt.includes(`\n3 ${rule}`);
  return { "follow-team-rules": shown ? [{ quote: line, message: "A fraction.", citations }] : [] };
});

async function connected(name, files) {
  const setup = await reviewing({}, answer);
  await setup.api.patch("", { feedbackMode: "automatic" });
  const repository = await createGiteaRepository(gitea, name, files);
  const env = { ASSAY_FORGE_TOKEN: gitea.tokens.assay };
  const url = `${gitea.url}/${repository.path}`;
  expect((await assay(["connect", url], { api: setup.api, env })).exitCode).toBe(0);
  return { ...setup, repo: repository.api, commit: repository.commit, clone: repository.clone };
}

test("a rule in AGENTS.md is cited in a note, also on a pull request that deletes it", async () => {
  const { repo, commit, clone, model } = await connected("rules", {
    "AGENTS.md": `# Rules\n\n${rule}\n`,
  });
  symlinkSync("AGENTS.md", join(clone.folder, "CLAUDE.md"));
  await commit("main", {});

  const changes = {
    keeps: {},
    edits: { "AGENTS.md": "# Rules\n" },
    deletes: { "AGENTS.md": null },
  };
  for (const [branch, change] of Object.entries(changes)) {
    await commit(branch, { "price.js": `${line}\n`, ...change });
    const { number } = await repo.post("/pulls", { head: branch, base: "main", title: "Price" });
    const notes = async () => {
      const [review] = await repo.get(`/pulls/${number}/reviews`);
      return review ? repo.get(`/pulls/${number}/reviews/${review.id}/comments`) : [];
    };
    const body = expect.stringContaining(`\`AGENTS.md:3\`:\n\n\`\`\`text\n${rule}\n`);
    await expect.poll(notes, soon).toMatchObject([{ path: "price.js", position: 1, body }]);
  }
  expect(model.requests.filter(({ prompt }) => prompt.includes("CLAUDE.md"))).toEqual([]);
});

test("the practices on the default branch are followed, and a bad file is named", async () => {
  const { api, repo, commit, reviewNumber } = await connected("follows", { "README.md": "Shop\n" });
  await api.put("/projects/follows/repository-practices", { follow: true });
  await commit("main", {
    ".assay/practices/money/cents.md": "# Keep cents\n\nNot met on a fraction.\n",
    ".assay/practices/bad.md": "---\nseverity: huge\n",
  });
  await commit("topic", { "price.js": `${line}\n`, ".assay/practices/money/cents.md": null });
  await repo.post("/pulls", { head: "topic", base: "main", title: "Price" });

  const { of, status } = await reviewNumber(1);
  expect([status, of.cents.outcome]).toEqual(["partial", "met"]);
  expect(of[".assay/practices/bad.md"].reason).toBe("practice_file_unusable");
});
