import { chmodSync, readFileSync, renameSync, statSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assay } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";

const script = `export default ({ sources }) => {
  const problems = sources.diff.files.flatMap(({ path, hunks }) =>
    hunks.flatMap((hunk) => hunk.lines).filter(({ text }) => text.startsWith("var "))
      .map(({ text, newLine }) => ({ message: "Use let.", fix: text.replace("var", "let"),
        citations: [{ path, startLine: newLine, quote: text }] })));
  return { outcome: problems.length ? "not_met" : "met", problems };
};`;
const practice = `---
severity: minor
---
# No var

No variable is declared with var.

## Script

\`\`\`js
${script}
\`\`\`
`;

test("--fix edits the lines that are still there, in plain files, and says what it skipped", async () => {
  const { folder, commit, write } = createRepository();
  const elsewhere = createRepository().folder;
  const base = commit("Start", {
    ".assay/practices/no-var.md": practice,
  });
  commit("Add a counter", { "a.js": "\uFEFFgo();\r\nvar a = 1;\r\n", "edited.js": "var b = 1;\n" });
  commit("Add a library", { "lib/c.js": "var c = 1;\n", "link.js": "var d = 1;\n" });
  const review = (...more) => assay(["review", `${base}..HEAD`, "--repo", folder, ...more]);
  const read = (path) => readFileSync(join(folder, path), "utf8");

  const [result] = JSON.parse((await review("--format", "sarif")).stdout).runs[0].results;
  expect(result.fixes[0].artifactChanges[0].replacements).toEqual([
    { deletedRegion: { startLine: 2, endLine: 2 }, insertedContent: { text: "let a = 1;" } },
  ]);

  write({ "a.js": "\uFEFFfirst();\r\ngo();\r\nvar a = 1;\r\n", "edited.js": "var b = 2;\n" });
  chmodSync(join(folder, "a.js"), 0o755);
  for (const name of ["lib", "link.js"]) {
    renameSync(join(folder, name), join(elsewhere, name));
    symlinkSync(join(elsewhere, name), join(folder, name));
  }
  const { stdout, exitCode } = await review("--fix");

  expect(stdout).toContain(": Add a counter; Add a library");
  expect(stdout.match(/Use let/g)).toHaveLength(1);
  expect(stdout).toMatch(/\+ let a = 1;.*Also at edited\.js:1.*Applied 1 of 4 fixes/s);
  expect(stdout).toMatch(
    /Skipped edited.js:1.*no longer.*\n.*lib\/c.js:1.*link.*\n.*link.js:1.*link/,
  );
  expect(["a.js", "edited.js", "lib/c.js", "link.js"].map(read)).toEqual([
    "\uFEFFfirst();\r\ngo();\r\nlet a = 1;\r\n",
    "var b = 2;\n",
    "var c = 1;\n",
    "var d = 1;\n",
  ]);
  expect(statSync(join(folder, "a.js")).mode & 0o777).toBe(0o755);
  expect(exitCode).toBe(1);
});
