import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { expect, test } from "vitest";
import { people } from "../../servers/forge/repository.ts";
import { startGitLab } from "../../servers/gitlab.ts";
import { startModelServer } from "../../servers/model.ts";
import { assay, scratchFolder } from "../../support/cli.ts";
import { proofOf, resultAt, sarifOf } from "../../support/findings.ts";
import { zipOf } from "../../support/zip.ts";
import { newTeam, noteOn, ownNotes } from "../review/feedback/team.ts";

const price = { "src/price.js": "if (count > 10) return 9;\nreturn 10;\n" };
const unnoticed = { path: "src/price.js", line: 1 };

async function reportingTeam(options) {
  const team = await newTeam("automatic", options);
  const { api } = team;
  for (const practice of ["tests-prove-the-change", "heed-your-analysers"]) {
    await api.patch(`/practices/${practice}`, { enabled: true });
  }
  const reporter = await api.agent("reporter", "shop");

  async function upload(head, name, file) {
    const address = `${api.base}/projects/shop/commits/${head}/reports?name=${name}`;
    const headers = { authorization: `Bearer ${reporter.token}` };
    const body = typeof file === "string" ? file : JSON.stringify(file);
    return (await fetch(address, { method: "POST", headers, body })).status;
  }
  const outcomes = async (practice) =>
    (await team.list(`/observations?practice=${practice}`)).map(({ outcome }) => outcome).sort();
  return { ...team, reporter, upload, outcomes };
}

test("a proof is posted once, outlasts a push with no proof, and is fixed by a later one", async () => {
  const { open, push, sent, upload, outcomes, list } = await reportingTeam();
  const pull = await open(price);
  const first = pull.head;
  expect(await upload(first, "proof.json", proofOf([unnoticed]))).toBe(201);
  await upload(first, "proof.json", proofOf([unnoticed]));
  await expect.poll(() => ownNotes(pull)).toHaveLength(1);
  const [note] = ownNotes(pull);
  expect(note.body).toContain("assay prove: No test notices a break.");
  const [observation] = await list("/observations?practice=tests-prove-the-change");
  expect(observation.problems[0].citations).toMatchObject([
    { source: "diff", quote: "if (count > 10) return 9;" },
  ]);

  await push(pull, { "src/price.test.js": "test(11);\n" });
  await upload(first, "proof.json", proofOf());
  expect(await upload(pull.head, "proof.json", proofOf([], { head: first }))).toBe(422);
  await expect.poll(() => outcomes("tests-prove-the-change")).toContain("could_not_determine");
  await sent();
  expect(note.body).not.toContain("Fixed");

  await upload(pull.head, "proof.json", proofOf([], { head: pull.head }));
  await expect.poll(() => note.body).toContain("Fixed");
  expect(ownNotes(pull)).toHaveLength(1);
});

test("findings that came before the pull request are posted as text, and can be disputed", async () => {
  const { api, repo, reporter, list } = await reportingTeam();
  const head = repo.commit("topic", price);
  const folder = scratchFolder();
  const message = { text: "Ask @everyone <img src=x> [here](https://example.com)\n/merge" };
  const log = sarifOf([resultAt("/ci/shop/src/price.js", 2, { message })]);
  writeFileSync(join(folder, "lint.sarif"), `\uFEFF${JSON.stringify(log)}`);
  writeFileSync(join(folder, "out.json"), JSON.stringify(proofOf([unnoticed], { head })));
  const uploaded = await assay(["report", "upload", folder, "--project", "shop"], {
    api: { base: api.base, token: reporter.token },
    env: { GITHUB_SHA: "", GITHUB_EVENT_PATH: "", CI_COMMIT_SHA: "" },
    cwd: folder,
  });
  expect(uploaded.stdout + uploaded.stderr).toContain("lint, 1 finding");

  const pull = await repo.openPull({ branch: "topic" });
  await expect.poll(() => ownNotes(pull)).toHaveLength(2);
  const note = noteOn(pull, "lint");
  expect(note.body).not.toMatch(/@everyone|(?<!\\)<img|(?<!\\)\]\(https|^\/merge/m);

  await pull.reply(note, "/assay wrong it is fine", people.author);
  await expect.poll(() => list("/disputes")).toMatchObject([{ practice: "heed-your-analysers" }]);
});

test.each([
  ["GitHub", async () => undefined],
  ["GitLab", startGitLab],
])("on %s an artifact is read, and a stranger's is not repeated", async (_, start) => {
  const { repo, open } = await reportingTeam({ server: await start() });
  const proof = proofOf([{ ...unnoticed, message: "Buy my course." }]);
  const artifacts = { "assay-proof": await zipOf({ "proof.json": JSON.stringify(proof) }) };
  const own = await open(price);
  const forked = await open({ ...price, "b.txt": "b\n" }, { fork: true, author: people.stranger });
  for (const { head } of [own, forked]) await repo.run(head, { artifacts });

  await expect.poll(() => ownNotes(own)[0]?.body).toContain("Buy my course");
  await expect.poll(() => ownNotes(forked)[0]?.body).toContain("says the fork");
  expect(ownNotes(forked)[0].body).not.toContain("course");
});

test("one tool's clean log does not fix another's finding", async () => {
  const { open, push, sent, upload, outcomes } = await reportingTeam();
  const pull = await open(price);
  await upload(pull.head, "a.sarif", sarifOf([resultAt("src/price.js", 1)], { name: "slow" }));
  await expect.poll(() => ownNotes(pull)).toHaveLength(1);

  await push(pull, { "b.txt": "b\n" });
  await upload(pull.head, "b.sarif", sarifOf([], { name: "quick" }));
  await expect.poll(() => outcomes("heed-your-analysers")).toContain("could_not_determine");
  await sent();
  expect(ownNotes(pull)[0].body).not.toContain("Fixed");

  expect(await upload(pull.head, "a.sarif", '{"runs": [')).toBe(422);
  await upload(pull.head, "a.sarif", sarifOf([], { name: "slow" }));
  await expect.poll(() => ownNotes(pull)[0].body).toContain("Fixed");
});

test("a proof selects no other practice, and fails the check at its severity", async () => {
  const { api, repo, open, upload, list } = await reportingTeam();
  await api.patch("/projects/shop/witness", { reviewCheck: true });
  const pull = await open(price);
  await upload(pull.head, "proof.json", proofOf([{ kind: "failing_test", path: "t.js", line: 3 }]));

  const check = () => repo.checks.findLast(({ name }) => name === "assay/review")?.title;
  await expect.poll(check).toBe("1 open problem rated major or worse");
  const reviews = await Promise.all(
    (await list("/reviews")).map(({ id }) => api.get(`/reviews/${id}`)),
  );
  const selected = reviews.map(({ practices }) => practices.map(({ practice }) => practice).join());
  expect(selected.sort()).toEqual(["sound", "tests-prove-the-change"]);
});

test("a proof that says the same after a rebase counts at the new head", async () => {
  const { api, repo, open, reviewed, upload } = await reportingTeam();
  await api.patch("/projects/shop/witness", { reviewCheck: true });
  const pull = await open(price);
  const check = () =>
    repo.checks.findLast(({ sha, name }) => sha === pull.head && name === "assay/review")?.title;
  await upload(pull.head, "proof.json", proofOf([unnoticed]));
  await expect.poll(check).toContain("1 lesser");

  repo.commit("main", { "other.txt": "other\n" });
  await pull.rebase();
  await reviewed(pull);
  await upload(pull.head, "proof.json", proofOf([unnoticed]));
  await expect
    .poll(async () => (await api.get("/reviews")).data[0].practices)
    .toMatchObject([{ practice: "tests-prove-the-change", status: "reused" }]);
  await expect.poll(check).toContain("1 lesser");
});

test("what assay prove prints is posted on its line, and no model is called for it", async () => {
  const model = await startModelServer();
  const { api, open, reporter } = await reportingTeam();
  const { slug } = await api.post("/models", model.setting());
  await api.put("/model-assignments/compose/standard", { model: slug });
  const files = {
    "package.json": '{"type": "module", "scripts": {"test": "node --test"}}\n',
    "price.js": "export function price(count) {\n  if (count > 10) return 9;\n  return 10;\n}\n",
    "price.test.js": [
      'import assert from "node:assert";',
      'import test from "node:test";',
      'import { price } from "./price.js";',
      'test("prices", () => assert.deepEqual([price(1), price(20)], [10, 9]));\n',
    ].join("\n"),
  };
  const pull = await open(files);
  const calls = model.requests.length;

  const cwd = scratchFolder();
  const git = (...args) =>
    execa("git", ["-c", "user.name=a", "-c", "user.email=a@b.c", ...args], { cwd });
  await git("init", "-b", "main");
  await git("commit", "--allow-empty", "-m", "Start");
  for (const [path, text] of Object.entries(files)) writeFileSync(join(cwd, path), text);
  const proved = await assay(["prove", "--format", "json"], { cwd });
  writeFileSync(join(cwd, "proof.json"), proved.stdout);
  const upload = ["report", "upload", "proof.json", "--project", "shop", "--commit", pull.head];
  await assay(upload, { cwd, api: { base: api.base, token: reporter.token } });

  await expect.poll(() => ownNotes(pull)).toMatchObject([{ path: "price.js", line: 2 }]);
  expect(ownNotes(pull)[0].body).toContain("Broken as");
  expect(model.requests).toHaveLength(calls);
});
