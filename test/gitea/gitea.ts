import { once } from "node:events";
import { chownSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { execa } from "execa";
import { apiClient } from "../support/api.ts";
import { createRepository } from "../support/git.ts";

const program = process.env.ASSAY_GITEA ?? "gitea";
const password = "only-for-this-test-1";
const documentedScopes = ["write:repository", "write:issue", "read:user", "read:organization"];
const nobody = 65_534;

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

/** Offline, on loopback, and able to send webhooks to loopback alone. */
const settings = (folder, port) => `
WORK_PATH = ${folder}
[server]
HTTP_ADDR = 127.0.0.1
HTTP_PORT = ${port}
ROOT_URL = http://127.0.0.1:${port}/
DISABLE_SSH = true
OFFLINE_MODE = true
[database]
DB_TYPE = sqlite3
SQLITE_JOURNAL_MODE = WAL
SQLITE_TIMEOUT = 20000
[security]
INSTALL_LOCK = true
PASSWORD_HASH_ALGO = pbkdf2_v1
[webhook]
ALLOWED_HOST_LIST = loopback
[cron.update_checker]
ENABLED = false
[queue]
TYPE = channel
[log]
LEVEL = Error
`;

/** A real Gitea, with an organisation `acme` and the accounts `assay`, `reviewer` and `stranger`. */
export async function startGitea() {
  const folder = mkdtempSync(join(tmpdir(), "assay-gitea-"));
  const port = await freePort();
  const url = `http://127.0.0.1:${port}`;
  const file = join(folder, "app.ini");
  writeFileSync(file, settings(folder, port));

  // Gitea will not run as root.
  const owner = process.getuid?.() === 0 && { uid: nobody, gid: nobody };
  if (owner) for (const path of [folder, file]) chownSync(path, nobody, nobody);
  const env = { HOME: folder, PATH: process.env.PATH, ...(owner && { USER: "nobody" }) };
  const gitea = (...args) =>
    execa(program, [...args, "--config", file], { ...owner, env, extendEnv: false, cwd: folder });

  await gitea("migrate").catch((error) => {
    if (error.code !== "ENOENT") throw error;
    throw new Error("These tests need Gitea: put `gitea` on PATH, or its path in ASSAY_GITEA.");
  });
  const identity = ["--username", "owner", "--email", "owner@example.com", "--password", password];
  await gitea("admin", "user", "create", "--admin", ...identity);
  const web = gitea("web");
  const ended = web.catch((error) => error);
  while (!(await fetch(`${url}/api/healthz`).catch(() => null))?.ok) {
    const failure = await Promise.race([ended, setTimeout(100)]);
    if (failure) throw failure;
  }

  const api = apiClient(`${url}/api/v1`);
  async function signIn(login) {
    const basic = { authorization: `Basic ${btoa(`${login}:${password}`)}` };
    const order = { name: "test", scopes: login === "assay" ? documentedScopes : ["all"] };
    return (await api.post(`/users/${login}/tokens`, order, basic)).sha1;
  }
  const tokens = { owner: await signIn("owner") };
  const admin = api.as(tokens.owner);
  await admin.post("/orgs", { username: "acme" });
  for (const username of ["assay", "reviewer", "stranger"]) {
    const email = `${username}@example.com`;
    await admin.post("/admin/users", { username, email, password, must_change_password: false });
    tokens[username] = await signIn(username);
  }

  async function stop() {
    web.kill("SIGKILL");
    await ended;
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
  return { url, tokens, stop };
}

/** A repository of `acme` that holds `files`, with a clone that pushes as `reviewer`. */
export async function createGiteaRepository({ url, tokens }, name, files) {
  const path = `acme/${name}`;
  const root = apiClient(`${url}/api/v1`, tokens.owner);
  await root.post("/orgs/acme/repos", { name, default_branch: "main" });
  const api = apiClient(`${root.base}/repos/${path}`, tokens.owner);
  await api.put("/collaborators/assay", { permission: "admin" });
  await api.put("/collaborators/reviewer", { permission: "write" });

  const clone = createRepository();
  const remote = `${url.replace("//", `//reviewer:${tokens.reviewer}@`)}/${path}.git`;
  clone.git("remote", "add", "origin", remote);

  /** Commits to a branch, which starts at `main`, and pushes it with real git. */
  async function commit(branch, changes, message = "Change files") {
    const known = clone.git("branch", "--list", branch) !== "";
    clone.git("switch", "--quiet", ...(known ? [branch] : ["--create", branch, "main"]));
    return push(branch, clone.commit(message, changes));
  }
  async function push(branch, sha) {
    await execa("git", ["push", "--quiet", "origin", branch], { cwd: clone.folder });
    // Gitea takes note of a push a moment after git has.
    const noted = async () =>
      (await api.send("GET", `/branches/${branch}`)).body.commit?.id === sha;
    while (!(await noted()) || (await api.get("")).empty) await setTimeout(50);
    return sha;
  }

  await push("main", clone.commit("Start", files));
  return { path, remote, clone, commit, api: api.as(tokens.reviewer) };
}
