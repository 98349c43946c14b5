import { expect, test } from "vitest";
import { githubToken, patchOf } from "../../../core/review/examine/capture.ts";
import { connectForge } from "../../../servers/forge/connect.ts";
import { startGitLab } from "../../../servers/gitlab.ts";
import { reviewing } from "./setup.ts";

const practice = "no-committed-credentials";
const leaky = `start();\nuse("${githubToken}");\n`;
const clean = "start();\nuse(process.env.TOKEN);\n";

test.each([
  ["GitHub", async () => undefined],
  ["GitLab", startGitLab],
])("on %s, a credential that a later commit removes is reported", async (_name, start) => {
  const { api, reviewNumber } = await reviewing({}, null);
  const { repo } = await connectForge(api, { server: await start() });
  const first = repo.bare.commit("topic", { "a.ts": leaky }, { message: "Call the API" });
  await repo.openPull({ branch: "topic", files: { "a.ts": clean } });

  const review = await reviewNumber(1);
  expect(review.of[practice].problems).toMatchObject([
    {
      message: expect.stringContaining(`commit ${first.slice(0, 7)}, at a.ts:2`),
      citations: [{ source: "commits", quote: "Call the API" }],
    },
  ]);
  expect(JSON.stringify(review)).not.toContain(githubToken);
});

test("supplied commits are met only if their own lines were read", async () => {
  const { api, ended } = await reviewing({}, null);
  async function outcomeOf(earlier, last = clean) {
    const commits = [
      { sha: "aaaaaaa", message: "Begin", ...earlier },
      { sha: "bbbbbbb", message: "Finish" },
    ];
    const sources = { diff: patchOf({ "a.ts": last }), commits: JSON.stringify(commits) };
    const item = { kind: "commit_range", key: "one", title: "T", practices: [practice], sources };
    const { outcome, problems } = (await ended((await api.post("/items", item)).reviewId)).of[
      practice
    ];
    return [outcome, problems.length];
  }
  const adding = (text) => ({ diff: patchOf({ "a.ts": text }) });

  expect(await outcomeOf({})).toEqual(["could_not_determine", 0]);
  expect(await outcomeOf(adding(leaky))).toEqual(["not_met", 1]);
  expect(await outcomeOf(adding("start();\n"))).toEqual(["met", 0]);
  expect(await outcomeOf({ ...adding(leaky), message: "" })).toEqual(["not_met", 1]);
  expect(await outcomeOf(adding(leaky), leaky)).toEqual(["not_met", 1]);
});
