import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { stripVTControlCharacters } from "node:util";
import { execa } from "execa";
import { launcher } from "../../cli/platform/launch/build.js";
import { scratchFolder } from "./cli.ts";

/** Each `sh` block of a page, as its commands, with no comments and each on one line. */
export function blocksOf(path) {
  const page = readFileSync(path, "utf8");
  return Array.from(page.matchAll(/^```sh\n(.*?)^```/gms), ([, block]) =>
    block
      .replaceAll(/\s*\\\n\s*/g, " ")
      .split("\n")
      .map((line) => line.replace(/(^|\s)# .*/, "").trim())
      .filter(Boolean),
  );
}

/** A page's commands, with the reader's own values, such as `{YOUR_TOKEN: token}`, put in. */
export function commandsOf(path, values = {}) {
  const filled = (line, [name, value]) => line.replaceAll(name, value);
  return blocksOf(path)
    .flat()
    .map((line) => Object.entries(values).reduce(filled, line));
}

/**
 * A person's terminal, with a home folder of its own and `assay` on its PATH. `type` runs a line in
 * a real pseudo-terminal, keeps what it exports, and gives each `[question, answer]` when asked.
 */
export function openTerminal({ cwd, programs = scratchFolder(), env = {} }) {
  const home = scratchFolder();
  const exported = join(scratchFolder(), "exported");
  writeFileSync(exported, "");
  symlinkSync(launcher, join(programs, "assay"));
  const PATH = [programs, process.env.PATH].join(delimiter);

  async function type(line, answers = []) {
    const session = `. "$EXPORTED"; ${line}; code=$?; export -p > "$EXPORTED"; exit $code`;
    const child = execa("script", ["--quiet", "--return", "--command", session, "/dev/null"], {
      cwd,
      reject: false,
      extendEnv: false,
      env: { PATH, HOME: home, SHELL: "/bin/sh", EXPORTED: exported, ...env },
    });
    let unanswered = "";
    child.stdout.on("data", (chunk) => {
      unanswered += chunk;
      const [, answer] = answers.find(([question]) => question.test(unanswered)) ?? [];
      if (answer === undefined) return;
      unanswered = "";
      child.stdin.write(`${answer}\n`);
    });
    const { exitCode, stdout } = await child;
    return { exitCode, output: stripVTControlCharacters(stdout).replaceAll("\r", "") };
  }
  return { home, type };
}
