import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { scratchFolder } from "./cli.ts";

/** A real repository on `main`. `commit` takes `{path: content}`, where null deletes. */
export function createRepository(folder = scratchFolder()) {
  const git = (...args) => execaSync("git", args, { cwd: folder }).stdout;
  git("init", "--quiet", "--initial-branch=main");
  git("config", "user.name", "Test author");
  git("config", "user.email", "author@example.com");
  git("config", "commit.gpgsign", "false");

  function write(files) {
    for (const [path, content] of Object.entries(files)) {
      mkdirSync(dirname(join(folder, path)), { recursive: true });
      if (content === null) rmSync(join(folder, path));
      else writeFileSync(join(folder, path), content);
    }
  }

  function commit(message, files = {}) {
    write(files);
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", message);
    return git("rev-parse", "HEAD");
  }

  return { folder, git, write, commit };
}
