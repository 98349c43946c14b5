import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execaSync } from "execa";
import { assay, scratchFolder } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";

export const git = (folder, ...args) => execaSync("git", args, { cwd: folder }).stdout;

/** A bare repository with one commit on `main`. */
export function newRemote(files = {}) {
  const origin = createRepository();
  origin.commit("Start", { "README.md": "A shop.\n", ...files });
  const remote = scratchFolder();
  git(remote, "clone", "--quiet", "--bare", origin.folder, ".");
  return remote;
}

/** A machine with a clone and a home of its own. Its agents can leave notes in `$NOTES`. */
export function newMachine(board, remote) {
  const [clone, home, notes] = [scratchFolder(), scratchFolder(), scratchFolder()];
  git(clone, "clone", "--quiet", remote, ".");

  function run(agent, args = [], env = {}) {
    const contained = !args.includes("--container") && !args.includes("--uncontained");
    const given = [...(contained ? ["--allow-write", notes] : []), "--env", "NOTES"];
    const runner = assay(
      ["runner", "--repo", clone, ...(agent ? ["--agent", agent] : []), ...args, ...given],
      {
        api: board.runner,
        env: { HOME: home, XDG_STATE_HOME: "", NOTES: notes, ...env },
      },
    );
    runner.said = "";
    runner.stdout.on("data", (chunk) => {
      runner.said += chunk;
    });
    return runner;
  }
  const note = (name) =>
    existsSync(join(notes, name)) ? readFileSync(join(notes, name), "utf8").trim() : null;
  const leave = (name) => writeFileSync(join(notes, name), "");
  return { clone, home, notes, run, note, leave };
}

/** By a word of its command line, since a contained process has other ids than ours. */
export function isRunning(word) {
  return execaSync("ps", ["-A", "-ww", "-o", "args="]).stdout.includes(word);
}
