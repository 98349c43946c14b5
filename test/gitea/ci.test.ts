import { readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { assay, scratchFolder } from "../support/cli.ts";
import { actionsEnvironment, checkOut, conflict, discount, shop } from "../support/job.ts";
import { createGiteaRepository, startGitea } from "./gitea.ts";

const gitea = await startGitea();
afterAll(() => gitea.stop());

/** Stands in for the workflow's install: the same command, from this checkout. */
async function installAssay(temporary) {
  const bin = join(temporary, "assay/node_modules/.bin");
  const launcher = join(import.meta.dirname, "../../cli/platform/launch/assay.cjs");
  await execa("mkdir", ["-p", bin]);
  await execa("ln", ["-s", launcher, join(bin, "assay")]);
}

/**
 * Runs the shell steps of a workflow's two jobs, each in a checkout of its own, with the variables
 * that Gitea's runner sets. The artifact is a shared folder. Returns a way to start the last step.
 */
async function prepareJobs(path, pull) {
  const site = gitea.url;
  const env = {
    ...actionsEnvironment({
      site,
      apiUrl: `${site}/api/v1`,
      repository: path,
      event: { pull_request: pull },
    }),
    GITEA_ACTIONS: "true",
    XDG_CACHE_HOME: scratchFolder(),
    INIT_CWD: "",
  };
  await installAssay(env.RUNNER_TEMP);
  const [tests, review] = [0, 1].map(() => checkOut(`${site}/${path}.git`, pull.head.sha));
  const { jobs } = parse(readFileSync(join(tests, ".gitea/workflows/assay.yml"), "utf8"));
  const scripts = (job) => job.steps.filter(({ run, name }) => run && name !== "Install Assay");
  const start = (cwd, { run, env: wanted = {} }, options) => {
    const token = "ASSAY_FORGE_TOKEN" in wanted && { ASSAY_FORGE_TOKEN: gitea.tokens.assay };
    return execa("bash", ["-e", "-c", run], { cwd, env: { ...env, ...token }, ...options });
  };

  for (const step of scripts(jobs.tests)) await start(tests, step);
  return () => start(review, scripts(jobs.review).at(-1), { reject: false, detached: true });
}

test("from nothing to a posted review and proof, with `assay init` and one push", async () => {
  const { path, clone, commit, api } = await createGiteaRepository(gitea, "fresh", shop);
  expect((await assay(["init"], { cwd: clone.folder })).stdout).toContain(
    "Wrote .gitea/workflows/assay.yml",
  );
  const head = await commit(
    "topic",
    { ...discount, ...conflict },
    "Give a discount on large orders",
  );
  const order = { head: "topic", base: "main", title: "Give a discount on large orders" };
  const { number } = await api.post("/pulls", order);
  const pullAt = async (sha) => {
    await expect.poll(async () => (await api.get(`/pulls/${number}`)).head.sha).toBe(sha);
    return api.get(`/pulls/${number}`);
  };
  const comments = () => api.get(`/issues/${number}/comments`);
  const reviews = async () =>
    (await api.get(`/pulls/${number}/reviews`)).filter(({ state }) => state !== "PENDING");
  const notes = async () => {
    const lists = (await reviews()).map(({ id }) =>
      api.get(`/pulls/${number}/reviews/${id}/comments`),
    );
    return (await Promise.all(lists)).flat();
  };

  const post = await prepareJobs(path, await pullAt(head));
  const killed = post();
  await expect.poll(async () => (await reviews()).length, { interval: 5 }).toBe(1);
  try {
    process.kill(-killed.pid, "SIGKILL");
  } catch {
    // It was quicker. The loopback forges hold a job at each write.
  }
  await killed;
  expect(await post()).toMatchObject({
    exitCode: 1,
    stderr: expect.stringContaining("up to date"),
  });
  const [summary, ...others] = await comments();
  expect(others).toEqual([]);
  expect(summary.body).toMatch(/`notes\.txt:1.*No test runs a changed line.* `src\/price\.js:3`/s);
  const posted = await notes();
  expect(posted.filter((note) => note.path === "notes.txt")).toHaveLength(1);

  const mended = await commit(
    "topic",
    { "notes.txt": "one\n" },
    "Resolve the conflict in the notes",
  );
  const again = await prepareJobs(path, await pullAt(mended));
  expect((await again()).exitCode).toBe(0);
  await post();
  expect(await comments()).toMatchObject([
    { id: summary.id, body: expect.stringContaining(mended.slice(0, 7)) },
  ]);
  const later = await notes();
  expect(later).toHaveLength(posted.length);
  expect(later.find((note) => note.path === "notes.txt").body).toMatch(/^\*\*Fixed/);
}, 300_000);
