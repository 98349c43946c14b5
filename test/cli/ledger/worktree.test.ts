import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { openClone } from "../../../cli/ledger/runner/clone.ts";
import { Worktree } from "../../../cli/ledger/runner/worktree.ts";
import { scratchFolder } from "../../support/cli.ts";
import { git, newRemote } from "./rig.ts";

const noCommit = `${"0".repeat(40)}\n`;

test.each([
  ["fetch", { HEAD: noCommit, commondir: "../..\n" }],
  ["fetch", { HEAD: noCommit, commondir: "" }],
  ["worktree", { HEAD: noCommit, commondir: "" }],
])("git %s waits for a worktree that is half made: %j", async (command, files) => {
  const repo = scratchFolder();
  git(repo, "clone", "--quiet", newRemote(), ".");
  const clone = await openClone({ repo, remote: "origin", workDir: scratchFolder() });

  const other = join(clone.gitFolder, "worktrees", "other");
  const failures = [];
  async function racing(args) {
    if (args[0] !== command || failures.length > 0) return clone.git(args);

    mkdirSync(other, { recursive: true });
    for (const [name, text] of Object.entries({ ...files, gitdir: join(repo, "other/.git") }))
      writeFileSync(join(other, name), text);
    return clone.git(args).catch((error) => {
      failures.push(error.message);
      rmSync(other, { recursive: true });
      throw error;
    });
  }
  const worktree = await Worktree.add({ ...clone, git: racing }, "attempt", { branch: "assay/a" });

  expect(failures).toEqual([expect.stringContaining("worktrees/other/")]);
  expect(readFileSync(join(worktree.folder, "README.md"), "utf8")).toBe("A shop.\n");
});
