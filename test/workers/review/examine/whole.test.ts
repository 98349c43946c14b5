import { expect, test } from "vitest";
import { githubToken, lines } from "../../../core/review/examine/capture.ts";
import { connectForge } from "../../../servers/forge/connect.ts";
import { startGitLab } from "../../../servers/gitlab.ts";
import { answerReviews } from "../../../support/answers.ts";
import { reviewing } from "./setup.ts";

const before = `token = "${githubToken}"\n${lines(40)}`;
const after = before.replace("line 30;", "edited;");
const firstLines = {
  script: {
    source: `export default ({ sources }) => ({
      outcome: "met",
      summary: sources.diff.files.map(({ text }) => text === null ? "none" : text.split("\\n")[0]).join("|"),
    });`,
  },
};

test.each([
  ["GitHub", async () => undefined],
  ["GitLab", startGitLab],
])("on %s, scripts and prompts get the whole of a changed file, masked", async (_name, start) => {
  const answer = answerReviews({ p: [{ quote: "edited;" }] });
  const { api, model, reviewNumber } = await reviewing({ p: {}, first: firstLines }, answer);
  const { repo } = await connectForge(api, { files: { "a.ts": before }, server: await start() });
  await repo.openPull({ files: { "a.ts": after, "b.ts": "new;\n" } });
  const { of } = await reviewNumber(1);

  expect(of.first.summary).toBe('token = "[masked:github_token]"|new;');
  expect(of.p.problems[0].citations[0]).toMatchObject({ startLine: 31, side: "new" });
  const prompts = model.requests.map(({ prompt }) => prompt).join();
  expect(prompts).toContain("\n3 line 2;\n");
  expect(prompts).toContain("\n41 line 40;");
  expect(prompts).not.toContain(githubToken);
});

test("a supplied diff has the whole files that came with it and agree with it", async () => {
  const { review } = await reviewing({ first: firstLines }, null);
  const change = [lines(40), lines(40).replace("line 30;", "edited;")];
  const files = JSON.stringify({ head: { a: change[1], b: change[0] } });
  const { of } = await review({ a: change, b: change, c: change }, { sources: { files } });
  expect(of.first.summary).toBe("line 1;|none|none");
});
