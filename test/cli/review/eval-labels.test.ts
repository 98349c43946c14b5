import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { startModelServer } from "../../servers/model.ts";
import { answerReviews } from "../../support/answers.ts";
import { assay, scratchFolder } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";

const comment = (path, note, category = "Defect") => ({ path, note, category, from_line: 1 });

/** Matches a problem to the comments on its file that are one of its words. */
function matchByWord({ messages }) {
  const entries = messages[0].text.split(/\n+/).map((line) => JSON.parse(line));
  const verdicts = entries
    .filter(({ problem }) => problem)
    .map(({ problem, path, text }) => {
      const [comment = 0, ...duplicates] = entries
        .filter((one) => one.comment && one.path === path && text.toLowerCase().includes(one.text))
        .map((one) => one.comment);
      return { problem, comment, duplicates };
    });
  return { json: { verdicts } };
}

async function served(answer, prefix) {
  const server = await startModelServer({ answer, apiKey: null });
  onTestFinished(server.stop);
  const env = { [`${prefix}BASE_URL`]: server.setting().baseUrl, [`${prefix}NAME`]: prefix };
  return { server, env };
}

async function prepared({ match = matchByWord, review = answerReviews() } = {}) {
  const cwd = scratchFolder();
  mkdirSync(join(cwd, "clones/team/app"), { recursive: true });
  const repository = createRepository(join(cwd, "clones/team/app"));
  const fork = repository.commit("Begin", { "README.md": "An app.\n" });
  const head = repository.commit("Render the input", { "a.js": "render(input);\ndebugger;\n" });
  repository.git("checkout", "--quiet", fork);
  const base = repository.commit("Move on", { "README.md": "An app that renders.\n" });

  const change = { repository: "team/app", base, head };
  const labels = {
    ...change,
    accepted: [
      comment("a.js", "debugging"),
      comment("a.js", "slow", "Speed"),
      comment("b.js", "debugging"),
    ],
    rejected: [comment("a.js", "naming")],
  };
  const write = (name, value) => writeFileSync(join(cwd, name), `\ufeff${JSON.stringify(value)}`);
  write("labels.json", [labels]);
  const reviewer = await served(review, "ASSAY_MODEL_");
  const matcher = await served(match, "ASSAY_MATCH_MODEL_");
  const env = { ...reviewer.env, ...matcher.env };
  const run = (...args) => assay(["eval", "--labels", "labels.json", ...args], { cwd, env });
  const save = (...problems) =>
    write("theirs.json", { reviewer: "Another", pullRequests: [{ ...change, problems }] });
  return { cwd, labels, write, save, run, reviewer: reviewer.server, matcher: matcher.server };
}

test("a list is reviewed without its labels, saved, and scored alike from the saved file", async () => {
  const { run, reviewer, matcher } = await prepared();

  const ran = await run("--clones", "clones", "--save", "run.json", "--json");
  expect([ran.exitCode, ran.stderr]).toEqual([0, ""]);
  const score = JSON.parse(ran.stdout);
  expect(score.total).toMatchObject({
    accepted: { matched: 1, of: 3 },
    categories: { Defect: { matched: 1, of: 2 }, Speed: { matched: 0, of: 1 } },
    rejected: { matched: 0, of: 1 },
    usage: { calls: reviewer.requests.length, inputTokens: reviewer.metered.inputTokens },
    matchingUsage: { calls: 1 },
  });
  expect(score.pullRequests[0].reported).toContainEqual(
    expect.objectContaining({ path: "a.js", startLine: 2, accepted: [0] }),
  );
  expect(reviewer.requests.map(({ prompt }) => prompt).join()).not.toContain("that renders");
  expect(matcher.requests[0].prompt).not.toMatch(/b\.js|accepted|rejected|Assay/);

  const again = await run("--problems", "run.json", "--json");
  expect(JSON.parse(again.stdout)).toEqual(score);
  expect(reviewer.requests).toHaveLength(score.total.usage.calls);
});

test("another reviewer's problems count each comment once, and only on its own file", async () => {
  const { run, save } = await prepared();
  save(
    { path: "a.js", message: "It is slow." },
    { path: "a.js", message: "So slow." },
    { path: "a.js", message: "Poor naming." },
    { path: "c.js", message: "Debugging." },
  );

  const { stdout } = await run("--problems", "theirs.json");
  expect(stdout).toMatch(/ACCEPTED +\(DEFECT\) +\(SPEED\) +REJECTED +PROBLEMS +UNMATCHED/);
  expect(stdout).toMatch(/^all +1\/3 +0\/2 +1\/1 +1\/1 +4 +1 /m);
  expect(stdout).toContain("model-labelled");
});

test.each([
  ["prose", "They are alike.", "not JSON"],
  ["no verdict", [], "exactly one verdict"],
  ["two verdicts", [1, 2].map((comment) => ({ problem: 1, comment })), "exactly one verdict"],
  ["no such comment", [{ problem: 1, comment: 9 }], "its own file"],
  ["another file's comment", [{ problem: 1, comment: 1, duplicates: [4] }], "its own file"],
])("a matcher that twice gives %s yields no score", async (_, verdicts, why) => {
  const match = () => (Array.isArray(verdicts) ? { json: { verdicts } } : verdicts);
  const { run, save, matcher } = await prepared({ match });
  save({ path: "a.js", message: "Bad." }, { path: "b.js", message: "Worse." });

  const ran = await run("--problems", "theirs.json");
  expect([ran.exitCode, ran.stdout, matcher.requests.length]).toEqual([2, "", 2]);
  expect(ran.stderr).toContain(why);
});

test("every missing clone and commit is named before any call", async () => {
  const { run, write, labels, reviewer } = await prepared();
  const head = "1234567".repeat(5);
  write("labels.json", [labels, { ...labels, repository: "team/gone" }, { ...labels, head }]);

  const ran = await run("--clones", "clones");
  expect([ran.exitCode, reviewer.requests]).toEqual([2, []]);
  expect(ran.stderr).toContain("There is no clone of team/gone");
  expect(ran.stderr).toContain(head);
});

test("a review that fails is saved as a shortfall, and a saved run is never overwritten", async () => {
  const { cwd, run, matcher } = await prepared({ review: () => ({ refuse: 401 }) });
  const saving = ["--clones", "clones", "--save", "run.json", "--no-score"];

  expect((await run(...saving)).exitCode).toBe(2);
  const [saved] = JSON.parse(readFileSync(join(cwd, "run.json"), "utf8")).pullRequests;
  expect([saved.shortfalls, matcher.requests]).toEqual([[expect.stringContaining("401")], []]);
  expect((await run(...saving)).stderr).toContain("run.json exists");
});

test("a saved run that lacks a listed pull request is refused", async () => {
  const { run, write } = await prepared();
  write("theirs.json", { reviewer: "Another", pullRequests: [] });

  expect((await run("--problems", "theirs.json")).stderr).toContain("has no review of team/app");
});
