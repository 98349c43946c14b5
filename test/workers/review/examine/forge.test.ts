import { expect, test } from "vitest";
import { lines } from "../../../core/review/examine/capture.ts";
import { people } from "../../../servers/forge/repository.ts";
import { answerReviews } from "../../../support/answers.ts";
import { connected, edit } from "./connected.ts";
import { soon } from "./setup.ts";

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

test("a stranger's fork costs no call", async () => {
  const { repo, reviewNumber, model } = await connected({ p: {} });
  await repo.openPull({ files: edit("x;"), fork: true, author: people.stranger });
  expect((await reviewNumber(1)).of.p.reason).toBe("stranger");
  expect(model.requests).toEqual([]);
});
