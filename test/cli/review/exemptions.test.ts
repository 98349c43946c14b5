import { expect, test } from "vitest";
import { readStaged } from "../../../cli/review/examine/change.ts";
import { lines } from "../../core/review/examine/capture.ts";
import { assay } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";

const banning = (word) =>
  `---\ntitle: Ban a word\n---\n\n## Criteria\n\nNo banned word.\n\n## Script\n\n\`\`\`js
export default ({ sources }) => {
  const problems = sources.diff.files
    .filter(({ path, text }) => path === "words.txt" && text.includes("${word}"))
    .map(({ path }) => ({ message: "Banned.", citations: [{ path }] }));
  return { outcome: problems.length > 0 ? "not_met" : "met", problems };
};\n\`\`\`\n`;

test("a change does not choose how it is judged, and the output says so", async () => {
  const { folder, commit, git, write } = createRepository();
  commit("Start", {
    "hidden.js": lines(9),
    "header.js": lines(9, "other"),
    "words.txt": `forbidden\n${lines(20)}`,
    ".assay/practices/loosened.md": banning("forbidden"),
    ".assay/practices/deleted.md": banning("forbidden"),
    ".assay/practices/tightened.md": banning("absent"),
  });
  write({
    ".gitattributes": "hidden.js -diff\n",
    "hidden.js": `${lines(9)}debugger;\n`,
    "header.js": `// @generated\n${lines(9, "other")}debugger;\n`,
    "marked.js": "debugger; // assay: intended\n",
    "words.txt": `forbidden\n${lines(21)}`,
    ".assay/practices/no-debugger-statements.md": "---\nenabled: false\n---\n",
    ".assay/practices/loosened.md": banning("absent"),
    ".assay/practices/deleted.md": null,
    ".assay/practices/tightened.md": banning("forbidden"),
  });
  git("add", "--all");
  git("update-index", "--add", "--cacheinfo", `160000,${"1a".repeat(20)},module`);
  const target = git("rev-parse", "HEAD:words.txt").trim();
  git("update-index", "--add", "--cacheinfo", `120000,${target},link`);
  git("commit", "--quiet", "--message", "Change how this is judged");

  const { stdout, exitCode } = await assay(["review", "--repo", folder]);
  expect(stdout).toContain("Also at hidden.js:10");
  expect(stdout).toMatch(/header\.js:11 {2}major {2}no-debugger-statements/);
  for (const practice of ["loosened", "deleted", "tightened"]) {
    expect(stdout).toContain(`words.txt:22  minor  ${practice}`);
  }
  expect(stdout).toMatch(/turns this practice off.*\n {4}deleted, no-debugger-statements\n/);
  expect(stdout).toMatch(/edits this practice.*\n {4}loosened\n/);
  expect(stdout).toMatch(/`-diff`.*\n {4}hidden\.js\n/);
  expect(stdout).toMatch(/calls it generated.*\n {4}header\.js\n/);
  expect(stdout).toMatch(/`assay: intended`.*\n {4}marked\.js:1\n/);
  expect(stdout).toMatch(/symbolic link or a submodule.*\n {4}link, module/);
  expect(exitCode).toBe(1);
});

test("during a merge, only what the merger wrote is staged work", async () => {
  const { folder, commit, git, write } = createRepository();
  commit("Start", { "both.js": "start;\n", "left.js": "start;\n" });
  git("switch", "--quiet", "--create", "topic");
  commit("Theirs", { "theirs.js": "debugger;\n", "both.js": "theirs;\n", "left.js": "theirs;\n" });
  git("switch", "--quiet", "main");
  commit("Ours", { "both.js": "ours;\n", "left.js": "ours;\n" });
  expect(() => git("merge", "topic")).toThrow();
  write({ "both.js": "ours;\ntheirs;\nresolved;\n" });
  git("add", "--all");

  const { diff } = await readStaged(folder);
  expect(diff.match(/^[+-](?![+-]).*/gm)).toEqual([
    "+resolved;",
    "+<<<<<<< HEAD",
    "+=======",
    "+>>>>>>> topic",
  ]);
});

test("with nothing staged, no practice is said to be examined", async () => {
  const { folder, commit } = createRepository();
  commit("Start", { "a.js": "start();\n" });
  const { stdout, exitCode } = await assay(["review", "--repo", folder, "--staged"]);
  expect(stdout).toMatch(/no file changed\)\n\nThere is nothing to review\.$/);
  expect(exitCode).toBe(0);
});
