import { readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execaSync } from "execa";
import { expect, test } from "vitest";
import { parse } from "yaml";
import { ciSystems } from "../../../adapters/forges/services/ci.ts";
import { testsOf } from "../../../cli/operations/init/ecosystems.ts";
import { workflowOffer } from "../../../cli/operations/init/workflow.ts";
import { assay } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";
import { conflict, shop } from "../../support/job.ts";

const named = (...paths) => Object.fromEntries(paths.map((path) => [path, ""]));

test.each([
  [named("package.json", "package-lock.json", "packages/a/package.json"), /^npm ci$/],
  [named("package.json", "pnpm-lock.yaml"), /pnpm install --frozen-lockfile$/],
  [named("package.json", "yarn.lock"), /yarn install --frozen-lockfile$/],
  [{ "package.json": "", "yarn.lock": "__metadata:\n" }, /yarn install --immutable$/],
  [named("pyproject.toml", "uv.lock"), /uv sync --locked/],
  [named("pyproject.toml", "poetry.lock"), /poetry install/],
  [
    named("requirements.txt", "requirements-dev.txt"),
    /pytest -r requirements-dev.txt -r requirements.txt$/,
  ],
  [{ "pyproject.toml": "[project]\n[dependency-groups]\ntest = []\n" }, /-e '\.\[.*--group test$/],
  [named("Cargo.toml", "Cargo.lock", "crates/a/Cargo.toml"), /^cargo fetch --locked$/],
  [
    named("api/go.mod", "my web/package.json", "tests/x/package.json"),
    /^\(cd 'my web' && npm install.*\n\(cd api && go mod download\)$/,
  ],
])("the set-up follows the lock file: %j", async (files, commands) => {
  const { folder, write } = createRepository();
  write(files);
  expect((await testsOf(folder)).setup.join("\n")).toMatch(commands);
});

test("the workflow is for the remote's forge, and nothing is overwritten", async () => {
  const { folder, git, write } = createRepository();
  const init = (...args) => assay(["init", ...args], { cwd: folder });
  const read = (path) => readFileSync(join(folder, path), "utf8");
  expect(await init()).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("--forge") });

  write({ ...shop, ".gitlab-ci.yml": "# Ours\n" });
  git("remote", "add", "origin", "git@gitlab.com:acme/shop.git");
  const source = "git+https://example.com/assay.git#v1";
  expect((await init("--from", source)).stdout).toContain("Add `- local: .gitlab/assay.yml`");
  expect(read(".gitlab-ci.yml")).toBe("# Ours\n");
  expect(parse(read(".gitlab/assay.yml"))[".assay"].variables.ASSAY_PACKAGE).toBe(source);

  write({ ".gitlab/assay.yml": "# Edited\n" });
  expect((await init()).stdout).toContain("Left .gitlab/assay.yml as it is.");
  expect(read(".gitlab/assay.yml")).toBe("# Edited\n");
});

test("the hook stops a commit that has a problem", async () => {
  const { folder, commit } = createRepository();
  await assay(["init", "--no-workflow", "--hook"], { cwd: folder });
  commit("Start", shop);
  expect(() => commit("Merge", conflict)).toThrow(/notes\.txt:1/);
});

test.each(ciSystems)(
  "in $forge's workflow, the job that runs the tests is given no secret",
  ({ workflow }) => {
    const { text } = workflow({ source: null, tests: { tools: [], setup: ["npm ci"] } }).files[0];
    const parsed = parse(text);
    const jobs = Object.values(parsed.jobs ?? parsed).map((job) => JSON.stringify(job));
    const holdsToken = (job) => /secrets\.|github\.token|:"write"|"environment"/.test(job);

    expect(jobs.filter((job) => /npm ci|--write-proof/.test(job)).map(holdsToken)).toEqual([false]);
    expect(jobs.filter(holdsToken)).toEqual([expect.stringContaining("ci --proof ")]);
    for (const script of Object.values(parsed).flatMap((job) => job.script ?? []))
      execaSync("sh", ["-n", "-c", script]);
  },
);

test.each([
  ["github", "github-ci.yml"],
  ["gitlab", "gitlab-ci.yml"],
])("the template for %s is what `assay init` writes", async (forge, name) => {
  const { workflow } = ciSystems.find((one) => one.forge === forge);
  const { text } = workflow({ source: null, tests: { tools: [], setup: ["npm ci"] } }).files[0];
  await expect(text).toMatchFileSnapshot(`../../../docs/workflows/${name}`);
});

test.each([
  ["https://example.com/acme/assay.git#v1", "git+https://example.com/acme/assay.git#v1", false],
  ["ssh://git@example.com/acme/assay", "git+ssh://git@example.com/acme/assay", false],
  ["git@example.com:acme/assay.git", "git+ssh://git@example.com:acme/assay.git", false],
  ["https://example.com/assay-0.1.0.tgz", "https://example.com/assay-0.1.0.tgz", false],
  ["https://example.com/acme/assay", "https://example.com/acme/assay", true],
])("--from %s is written as npm reads it", async (from, written, doubted) => {
  const { folder } = createRepository();
  const { files, steps } = await workflowOffer.propose(folder, { forge: "github", from });
  expect(parse(files[0].text).env.ASSAY_PACKAGE).toBe(written);
  expect(steps([]).join().includes("put git+ before it")).toBe(doubted);
});

test("the hook is silent on a clean commit, and outlives the Node that wrote it", async () => {
  const { folder, git, write } = createRepository();
  await assay(["init", "--no-workflow", "--hook"], { cwd: folder });
  const hook = join(folder, ".git/hooks/pre-commit");
  writeFileSync(hook, readFileSync(hook, "utf8").replace(process.execPath, "/gone/node"));
  const env = { PATH: `${dirname(process.execPath)}:${process.env.PATH}` };
  const run = (files) => {
    write(files);
    git("add", "--all");
    return execaSync(hook, { cwd: folder, env, reject: false });
  };
  expect(run({ "a.txt": "a\n" })).toMatchObject({ exitCode: 0, stdout: "", stderr: "" });
  expect(run(conflict)).toMatchObject({
    exitCode: 1,
    stdout: expect.stringContaining("notes.txt:1"),
  });
});
