import { expect, test } from "vitest";
import { lines } from "../core/review/examine/capture.ts";
import { connectForge } from "../servers/forge/connect.ts";
import { people } from "../servers/forge/repository.ts";
import { startGitLab } from "../servers/gitlab.ts";
import { answerReviews } from "../support/answers.ts";
import { oversizedArchive } from "../support/archives.ts";
import { connected, edit, files } from "../workers/review/examine/connected.ts";
import { reviewing, soon } from "../workers/review/examine/setup.ts";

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
  const paths = forge.requests.slice(before).map(({ path }) => path);
  const filesRead = paths.flatMap((path) => path.split("/contents/")[1] ?? []);
  expect(filesRead.sort()).toEqual([".gitattributes", "src/.gitattributes", "src/a.ts"]);
  // Two are for a model alone: the tree that lists the team's rules, and the archive.
  expect(paths.length - filesRead.length, paths.join("\n")).toBeLessThanOrEqual(6);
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

test("past the checkout limit, practices that read only the diff still run", async () => {
  const needy = { reads: { diff: "required", checkout: "required" } };
  const { repo, reviewNumber } = await connected({ p: {}, needy });
  const archive = await oversizedArchive();
  repo.bare.archive = () => archive;
  await repo.openPull({ files: edit("x;") });

  const { of } = await reviewNumber(1);
  expect([of.p.outcome, of.needy.reason]).toEqual(["met", "checkout_too_large"]);
});
