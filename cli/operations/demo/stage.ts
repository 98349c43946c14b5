import { mkdirSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import type { Login } from "../../platform/client/login.ts";
import { launcher } from "../../platform/launch/build.js";
import { CliError, shellWords } from "../../platform/terminal.ts";
import { type Files, firstCommit, type Scene } from "./sample.ts";

const gitSettings = "[user]\nname = Demo\nemail = demo@example.com\n[init]\ndefaultBranch = main\n";

function writeFiles(folder: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
}

/** A scratch folder that is the home of all that the demo runs, so none of it sees your settings. */
export class Stage {
  readonly clone: string;
  readonly #home: string;

  constructor(home: string) {
    this.#home = home;
    this.clone = join(home, "shop");
  }

  async #run(file: string, args: string[], variables = {}, worstExit = 0): Promise<string> {
    const env = { PATH: process.env.PATH, HOME: this.#home, ...variables };
    const options = { cwd: this.clone, env, extendEnv: false, all: true, reject: false } as const;
    const {
      exitCode = Infinity,
      all,
      stdout,
      shortMessage,
    } = await execa(file, args, { ...options, stdin: "ignore" });
    if (exitCode > worstExit) throw new CliError(`The demo stopped. ${shortMessage}\n${all ?? ""}`);
    return stdout;
  }

  git(...args: string[]): Promise<string> {
    return this.#run("git", args);
  }

  assay({ server, workspace, token }: Login, args: string[], worstExit = 0): Promise<string> {
    const login = { ASSAY_URL: server, ASSAY_WORKSPACE: workspace, ASSAY_TOKEN: token };
    return this.#run(process.execPath, [launcher, ...args], login, worstExit);
  }

  async commit(message: string, files: Files): Promise<void> {
    writeFiles(this.clone, files);
    await this.git("add", "--all");
    await this.git("commit", "--message", message);
  }

  async makeRepository(): Promise<void> {
    const remote = join(this.#home, "shop.git");
    writeFiles(this.#home, { ".gitconfig": gitSettings });
    mkdirSync(this.clone);
    await this.git("init", "--bare", remote);
    await this.git("clone", remote, ".");
    await this.commit("Start the shop", firstCommit);
    await this.git("push", "origin", "main");
  }

  /** Writes the script that plays the agent, and gives the command that runs it. */
  agentFor(scenes: Map<string, Scene>): string {
    const cases = [...scenes].map(([reference, { files, claims }]) => {
      const folder = join(this.#home, reference);
      writeFiles(folder, files);
      const copy = shellWords(["cp", "-R", `${folder}/.`, "."]);
      return `  ${reference}) ${copy} && assay finish --claim ${shellWords(claims)} ;;`;
    });
    const lines = [
      "# A fixed script, in place of a coding agent.",
      'case "$ASSAY_REQUIREMENT" in',
      ...cases,
      "esac",
      "",
    ];
    writeFiles(this.#home, { "agent.sh": lines.join("\n") });
    return shellWords(["sh", join(this.#home, "agent.sh")]);
  }
}
