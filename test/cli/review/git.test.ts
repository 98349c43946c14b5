import { expect, test } from "vitest";
import { repositoryTop } from "../../../cli/platform/git.ts";
import { readCommits, readMessage, readStaged } from "../../../cli/review/examine/change.ts";
import { headingOf } from "../../../cli/review/examine/local.ts";
import { modelFromEnvironment } from "../../../cli/review/examine/model.ts";
import { token } from "../../core/review/practices/catalogue/examples.ts";
import { scratchFolder } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";

const { folder, git, commit, write } = createRepository();
commit("Start", { "a.txt": "a\n\n" });
git("switch", "--quiet", "--create", "topic");
commit("Add b\n\nBecause.", { "src/b.txt": "b\n" });
commit("Edit a", { "a.txt": "a\n\nc\n" });
git("switch", "--quiet", "main");
commit("Move on", { "later.txt": "later\n" });

test("a range holds what its head did since the two ends parted", async () => {
  for (const range of ["main..topic", "main...topic", "..topic"]) {
    const { diff, commits } = await readCommits(folder, range);
    expect(commits.map(({ message }) => message)).toEqual(["Add b\n\nBecause.", "Edit a"]);
    expect(diff).toContain("+++ b/src/b.txt");
    expect(diff).not.toContain("later");
  }
});

test("a person's git settings do not change the diff", async () => {
  const { diff } = await readCommits(folder, "topic");
  const settings = { "diff.noprefix": "true", "color.ui": "always", "diff.external": "false" };
  for (const [name, value] of Object.entries(settings)) git("config", name, value);
  git("config", "diff.suppressBlankEmpty", "true");

  expect((await readCommits(await repositoryTop(folder), "topic")).diff).toBe(diff);
});

test("only what is staged is read from the index", async () => {
  write({ "staged.txt": "staged\n", "a.txt": "unstaged\n" });
  git("add", "staged.txt");
  const { diff } = await readStaged(folder);
  expect(diff).toContain("+staged");
  expect(diff).not.toContain("unstaged");
});

test.each([
  ["nowhere..main", /"nowhere" names no commit/],
  ["--output=x", /names no commit/],
  ["topic..topic~1", /holds no commits. The older end/],
  ["main..HEAD", /holds no commits.*--work/],
])("the range %s is refused", async (range, message) => {
  await expect(readCommits(folder, range)).rejects.toThrow(message);
});

test("a shallow clone's first commit is not taken for the whole tree", async () => {
  const clone = scratchFolder();
  git("clone", "--quiet", "--depth=1", `file://${folder}`, clone);
  await expect(readCommits(clone, "HEAD")).rejects.toThrow(/shallow clone/);
  expect(headingOf(await readMessage(clone))).toMatch(/: Move on \(its message only/);
});

test("a credential in a subject is not printed", () => {
  expect(headingOf({ name: "a1b2c3d", title: `Use ${token}`, diff: "" })).not.toContain(token);
});

test("a folder that is no repository says so", async () => {
  await expect(repositoryTop(scratchFolder())).rejects.toThrow(/not a git repository/);
  await expect(repositoryTop(`${folder}/missing`)).rejects.toThrow(/not a folder/);
});

test("half a model's settings, or a misspelt one, is an error and not no model", () => {
  expect(modelFromEnvironment({ ANTHROPIC_API_KEY: "k", ASSAY_MODEL_NAME: "" })).toBeNull();
  expect(() => modelFromEnvironment({ ASSAY_MODEL_API_KEY: "k" })).toThrow(/BASE_URL/);
  expect(() => modelFromEnvironment({ ASSAY_MODEL_URL: "u" })).toThrow(/not a setting/);
});
