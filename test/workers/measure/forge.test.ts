import { expect, test } from "vitest";
import { lines } from "../../core/sources/capture.ts";
import { connectForge } from "../../servers/forge/connect.ts";
import { people } from "../../servers/forge/repository.ts";
import { startGitLab } from "../../servers/gitlab.ts";
import { answerReviews, practicesAsked } from "../../support/answers.ts";
import { reviewing, soon } from "./setup.ts";

const files = { "src/a.ts": lines(40) };
const edit = (word) => ({ "src/a.ts": lines(40).replace("line 30;", word) });

async function connected(practices, answer) {
  const setup = await reviewing(practices, answer);
  const asked = (slug) =>
    setup.model.requests.filter((request) => practicesAsked(request).includes(slug));
  return { ...setup, ...(await connectForge(setup.api, { files })), asked };
}

test("a rebase reuses an observation, and an amendment is reviewed again", async () => {
  const { repo, reviewNumber, asked } = await connected(
    { p: {} },
    answerReviews({ p: [{ quote: "eval(" }] }),
  );
  const pull = await repo.openPull({ files: edit("eval(input);") });
  const opened = await reviewNumber(1);

  repo.commit("main", { "src/a.ts": `above\n${lines(40)}` });
  await pull.rebase();
  expect((await reviewNumber(2)).of.p).toMatchObject({
    status: "reused",
    observationId: opened.of.p.id,
  });

  await pull.push(
    { "src/a.ts": `above\n${edit("eval(input);\nmore();")["src/a.ts"]}` },
    { amend: true },
  );
  const [moved] = (await reviewNumber(3)).of.p.problems;
  expect(moved).toMatchObject({
    identity: opened.of.p.problems[0].identity,
    citations: [{ startLine: 31 }],
  });
  expect(asked("p")).toHaveLength(2);
});

test("a PNG, a UTF-16 file and an empty file are named, and nothing is met on the unread one", async () => {
  const { repo, reviewNumber } = await connected({
    p: {},
    code: { appliesWhen: { paths: ["src/", "*.png"] } },
  });
  await repo.openPull({
    files: {
      ...edit("changed;"),
      "logo.png": Buffer.from([0x89, 0x50, 0, 1]),
      "notes.txt": Buffer.from("\ufeffhello\n", "utf16le"),
      empty: "",
    },
  });
  const { of, unexamined } = await reviewNumber(1);

  expect(Object.fromEntries(unexamined.map(({ path, reason }) => [path, reason]))).toEqual({
    "logo.png": "binary",
    "notes.txt": "undecodable",
    empty: "empty",
  });
  expect([of.p.outcome, of.code.outcome]).toEqual(["could_not_determine", "met"]);
});

test("301 files are paged through, and a file with no patch is named as unread", async () => {
  const answer = answerReviews({ found: [{ quote: "file 300 1;" }] });
  const { repo, reviewNumber } = await connected({ found: {}, clean: {} }, answer);
  const many = Array.from({ length: 300 }, (_, index) => [
    `f/${index + 1}.txt`,
    lines(1, `file ${index + 1}`),
  ]);
  await repo.openPull({ files: { ...Object.fromEntries(many), "big.txt": lines(20_001) } });
  const { of } = await reviewNumber(1);

  expect(of.found.problems[0].citations[0].path).toBe("f/300.txt");
  expect(of.clean).toMatchObject({
    outcome: "could_not_determine",
    coverage: { filesRead: 300, unread: [{ path: "big.txt", reason: "no_patch" }] },
  });
});

test("a head that moved unannounced is reviewed in place of the one that was announced", async () => {
  const { api, forge, repo, asked } = await connected({ p: {} });
  const held = forge.fault(/GET .*\/files/, { hold: "before" });
  const pull = await repo.openPull({ files: edit("first;") });
  await held.reached;
  repo.silent = true;
  const head = await pull.push(edit("second;"));
  held.release();

  const versions = async () =>
    (await api.get("/observations?practice=p")).data.map(({ version }) => version);
  await expect.poll(versions, soon).toEqual([head]);
  expect(asked("p").map(({ prompt }) => prompt.includes("second;"))).toEqual([true]);
});

test("a forge that is down delays the review, and the default practices take few requests", async () => {
  const { forge, repo, reviewNumber } = await connected({ p: {} });
  forge.fault(/GET .*\/files/, { status: 502 });
  const pull = await repo.openPull({ files: edit("first;") });
  expect((await reviewNumber(1)).of.p.outcome).toBe("met");

  const before = forge.requests.length;
  await pull.push(
    Object.fromEntries(Array.from({ length: 9 }, (_, at) => [`src/${at}.ts`, lines(20)])),
  );
  await reviewNumber(2);
  expect(forge.requests.length - before).toBeLessThanOrEqual(6);
});

test("GitLab's work is reviewed alike, and is about its author by name", async () => {
  const { api, reviewNumber } = await reviewing(
    { p: {} },
    answerReviews({ p: [{ quote: "eval(" }] }),
  );
  const { repo } = await connectForge(api, { files, server: await startGitLab() });
  await repo.openPull({ files: edit("eval(input);") });
  expect((await reviewNumber(1)).of.p).toMatchObject({
    developer: "author",
    problems: [{ citations: [{ path: "src/a.ts", startLine: 30 }] }],
  });
});

test("a stranger's fork costs no call", async () => {
  const { repo, reviewNumber, model } = await connected({ p: {} });
  await repo.openPull({ files: edit("x;"), fork: true, author: people.stranger });
  expect((await reviewNumber(1)).of.p.reason).toBe("stranger");
  expect(model.requests).toEqual([]);
});

test("a pull request review is judged on its own words, and is about its reviewer", async () => {
  const p = { kinds: ["pull_request_review"], about: "reviewer", reads: { review: "required" } };
  const { api, repo } = await connected({ p }, answerReviews({ p: [{ quote: "This is silly." }] }));
  const pull = await repo.openPull({ files: edit("x;") });
  await pull.review("changes_requested", "This is silly.");

  const found = async () => (await api.get("/observations?practice=p")).data;
  await expect.poll(found, soon).toMatchObject([{ developer: "reviewer", outcome: "not_met" }]);
});

test("the discussion holds what people said, and none of Assay's comments", async () => {
  const p = {
    kinds: ["pull_request"],
    reads: { discussion: "complete" },
    reviewOn: { events: ["merged"] },
    about: "merger",
  };
  const { api, repo, asked } = await connected({ p });
  const pull = await repo.openPull({ files: edit("x;") });
  pull.add({ body: "Why not a loop?", path: "src/a.ts", line: 30, side: "new", commit: pull.head });
  pull.add({ body: "Our summary <!-- assay:summary -->", author: people.assay });
  await pull.merge();

  await expect
    .poll(async () => (await api.get("/observations?practice=p")).data.length, soon)
    .toBe(1);
  expect(asked("p")[0].prompt).toContain("Why not a loop?");
  expect(asked("p")[0].prompt).not.toContain("Our summary");
});
