import { afterAll, expect, test } from "vitest";
import { assay } from "../support/cli.ts";
import { conflict, discount, shop } from "../support/job.ts";
import { createGiteaRepository, startGitea } from "./gitea.ts";
import { registerRunner } from "./runner.ts";

const gitea = await startGitea();
afterAll(() => gitea.stop());

/** Runs the job for the tests, and gives the one that posts. */
async function postingJob(nextJob) {
  const tests = await nextJob();
  for (const start of tests.starts) expect(await start()).toMatchObject({ exitCode: 0 });
  await tests.end();
  return (await nextJob()).starts.at(-1);
}

test("from nothing to a posted review and proof, with `assay init` and one push", async () => {
  const { path, clone, commit, api } = await createGiteaRepository(gitea, "fresh", shop);
  const nextJob = await registerRunner(gitea, path);
  expect((await assay(["init"], { cwd: clone.folder })).stdout).toContain(
    "Wrote .gitea/workflows/assay.yml",
  );
  await commit("topic", { ...discount, ...conflict }, "Give a discount on large orders");
  const order = { head: "topic", base: "main", title: "Give a discount on large orders" };
  const { number } = await api.post("/pulls", order);
  const comments = () => api.get(`/issues/${number}/comments`);
  const reviews = async () =>
    (await api.get(`/pulls/${number}/reviews`)).filter(({ state }) => state !== "PENDING");
  const notes = async () => {
    const lists = (await reviews()).map(({ id }) =>
      api.get(`/pulls/${number}/reviews/${id}/comments`),
    );
    return (await Promise.all(lists)).flat();
  };

  const post = await postingJob(nextJob);
  const killed = post();
  const noted = expect.poll(async () => (await reviews()).length, { interval: 20 }).toBe(1);
  await noted.catch(async () => expect.fail((await killed).stderr));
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
  const again = await postingJob(nextJob);
  expect((await again()).exitCode).toBe(0);
  await post();
  expect(await comments()).toMatchObject([
    { id: summary.id, body: expect.stringContaining(mended.slice(0, 7)) },
  ]);
  const later = await notes();
  expect(later).toHaveLength(posted.length);
  expect(later.find((note) => note.path === "notes.txt").body).toMatch(/^\*\*Fixed/);
}, 300_000);
