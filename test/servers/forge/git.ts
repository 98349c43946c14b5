import { execFileSync, spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { scratchFolder } from "../../support/cli.ts";

const identity = {
  GIT_AUTHOR_NAME: "Test author",
  GIT_AUTHOR_EMAIL: "author@example.com",
  GIT_COMMITTER_NAME: "Test forge",
  GIT_COMMITTER_EMAIL: "forge@example.com",
};
const statuses = { A: "added", D: "removed", R: "renamed" };

function data(content) {
  const bytes = Buffer.from(content);
  return [`data ${bytes.length}\n`, bytes, "\n"];
}

/** A change for `git fast-import`: content, `{content, mode}`, or null to delete. */
function change([path, file]) {
  if (file === null) return [`D ${JSON.stringify(path)}\n`];
  const { content, mode = "100644" } = file.content === undefined ? { content: file } : file;
  return [`M ${mode} inline ${JSON.stringify(path)}\n`, ...data(content)];
}

/** The real, bare repository behind a test forge. Its `folder` can be cloned and pushed to. */
export function bareRepository() {
  const folder = scratchFolder();
  const options = { cwd: folder, maxBuffer: 2 ** 28, env: { ...process.env, ...identity } };
  const bytes = (args, input) => execFileSync("git", args, { ...options, input, stdio: "pipe" });
  const git = (...args) => bytes(args).toString().trimEnd();
  const attempt = (...args) => {
    const { status, stdout } = spawnSync("git", args, options);
    return status === 0 ? stdout : null;
  };
  git("init", "--quiet", "--bare", "--template=", "--initial-branch=main");

  const remembered = new Map();
  /** For questions about fixed commits, whose answers never change. */
  const once =
    (name, answer) =>
    (...input) => {
      const key = JSON.stringify([name, input]);
      if (!remembered.has(key)) remembered.set(key, answer(...input));
      return remembered.get(key);
    };

  function tip(branch) {
    const file = join(folder, "refs/heads", branch);
    return existsSync(file) ? readFileSync(file, "utf8").trim() : null;
  }

  const commits = new Set();

  function resolve(ref) {
    if (commits.has(ref)) return ref;
    const sha = attempt("rev-parse", "--verify", "--quiet", `${ref}^{commit}`)?.toString().trim();
    if (sha) commits.add(sha);
    return sha ?? null;
  }

  /** Remembers an answer about a known commit. A branch is asked about each time. */
  function onceAtCommit(name, answer) {
    const remember = once(name, answer);
    return (ref, ...more) => (commits.has(ref) ? remember : answer)(ref, ...more);
  }

  // A second for each commit. By the clock, equal changes would share a hash only on a fast run.
  let committedAt = 0;

  function commit(branch, files, { message = "Change files", from = "main", amend = false } = {}) {
    const parent = amend ? resolve(`${branch}^`) : (tip(branch) ?? tip(from) ?? resolve(from));
    committedAt = Math.max(committedAt + 1, Math.floor(Date.now() / 1000));
    const script = [
      `commit refs/heads/${branch}\n`,
      `committer Test author <author@example.com> ${committedAt} +0000\n`,
      ...data(message),
      parent ? `from ${parent}\n` : "",
      amend ? `M 040000 ${git("rev-parse", `${branch}^{tree}`)} ""\n` : "",
      ...Object.entries(files).flatMap(change),
    ];
    bytes(["fast-import", "--quiet", "--force"], Buffer.concat(script.map((s) => Buffer.from(s))));
    commits.add(tip(branch));
    return tip(branch);
  }

  const log = once("log", (...range) =>
    git("log", "--reverse", "-z", "--format=%H%n%P%n%an%n%cI%n%B", ...range)
      .split("\0")
      .filter(Boolean)
      .map((entry) => {
        const [sha, parents, author, date, ...message] = entry.split("\n");
        const text = message.join("\n").trimEnd();
        return { sha, parents: parents.split(" ").filter(Boolean), author, date, message: text };
      }),
  );

  const diff = once("diff", (base, head) => {
    const fields = git("diff", "-M", "--raw", "-z", "--no-abbrev", `${base}...${head}`).split("\0");
    const sections = bytes(["diff", "-M", `${base}...${head}`])
      .toString()
      .split(/^diff --git /m)
      .slice(1);
    return sections.map((section) => {
      const [oldMode, newMode, , blob, letter] = fields.shift().slice(1).split(" ");
      const oldPath = fields.shift();
      const path = letter.startsWith("R") ? fields.shift() : oldPath;
      const patch = /^@@ /m.test(section) ? section.slice(section.search(/^@@ /m)) : "";
      const count = (sign) => patch.split("\n").filter((line) => line[0] === sign).length;
      const lines = { additions: count("+"), deletions: count("-") };
      const status = statuses[letter[0]] ?? "modified";
      const binary = /^Binary files /m.test(section);
      return { path, oldPath, status, oldMode, newMode, blob, patch, binary, ...lines };
    });
  });

  /** The commit that `head` becomes on top of `base`, or null if they conflict. */
  function combine(base, head, method) {
    const treeOf = (sha) => attempt("merge-tree", "--write-tree", base, sha)?.toString().trim();
    if (!treeOf(head)) return null;

    const make = (sha, message, ...parents) =>
      git("commit-tree", treeOf(sha), "-m", message, ...parents.flatMap((one) => ["-p", one]));
    if (method === "merge") return make(head, "Merge the change", base, head);
    if (method === "squash") return make(head, "Squash the change", base);
    return log(`${base}..${head}`).reduce((on, { sha, message }) => make(sha, message, on), base);
  }

  return {
    folder,
    git,
    tip,
    resolve,
    commit,
    log,
    diff,
    combine,
    mergeBase: once("base", (one, other) => git("merge-base", one, other)),
    move: (branch, sha) => git("update-ref", `refs/heads/${branch}`, sha),
    file: onceAtCommit("file", (sha, path) => attempt("cat-file", "blob", `${sha}:${path}`)),
    tree: onceAtCommit("tree", (name, ...options) =>
      git("ls-tree", "-z", ...options, name)
        .split("\0")
        .filter(Boolean)
        .map((entry) => {
          const [, mode, type, id, path] = /^(\d+) (\w+) (\w+)\t(.*)$/s.exec(entry);
          return { path, mode, type, id };
        }),
    ),
    archive: once("archive", (sha, top) =>
      bytes(["archive", "--format=tar.gz", `--prefix=${top}/`, sha]),
    ),
  };
}

/** The lines of a patch, each with its hunk and its number on the sides that it has. */
export function patchLines(patch) {
  let [hunk, old, now] = [0, 0, 0];
  return patch.split("\n").flatMap((line) => {
    const header = /^@@ -(\d+)\S* \+(\d+)/.exec(line);
    if (header) [hunk, old, now] = [hunk + 1, Number(header[1]), Number(header[2])];
    if (!/^[-+ ]/.test(line)) return [];
    const numbers = { old: line[0] === "+" ? null : old++, new: line[0] === "-" ? null : now++ };
    return [{ hunk, text: line.slice(1), ...numbers }];
  });
}
