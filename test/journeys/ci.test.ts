import { existsSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa, execaSync } from "execa";
import { describe, expect, test } from "vitest";
import { parse } from "yaml";
import { people, startGitHub } from "../servers/github.ts";
import { startGitLab } from "../servers/gitlab.ts";
import { startModelServer } from "../servers/model.ts";
import { answerReviews } from "../support/answers.ts";
import { assay, scratchFolder } from "../support/cli.ts";
import { flawedFiles } from "../support/flawed.ts";
import { createRepository } from "../support/git.ts";
import {
  actionsEnvironment,
  checkOut,
  conflict,
  discount,
  jobEnvironment,
  shop,
} from "../support/job.ts";

const writes = /^(POST|PUT|PATCH)/;
const postingNotes = /^POST .*\/(reviews|discussions)$/;
const postingSummary = /^POST .*\/(comments|notes)$/;

async function openPull(start, files, facts = {}) {
  const server = await start();
  const repo = server.createRepository("acme/shop", shop);
  const pull = await repo.openPull({ files, ...facts });
  /** A job for the head as it is now, which may be run later. */
  const job = (commit = pull.head) => {
    const cwd = checkOut(`file://${repo.remote}`, commit);
    const env = { ...jobEnvironment(server, repo, pull), ASSAY_FORGE_TOKEN: server.token };
    const run = (args = ["--no-proof"], more = {}) =>
      assay(["ci", ...args], { cwd, env: { ...env, ...more } });
    return { cwd, env, run };
  };
  return { server, repo, pull, job };
}

const modelEnvironment = (model) => {
  const { baseUrl, apiKey } = model.setting();
  return { ASSAY_MODEL_BASE_URL: baseUrl, ASSAY_MODEL_NAME: "any", ASSAY_MODEL_API_KEY: apiKey };
};

describe.each([
  ["GitHub", startGitHub],
  ["GitLab", startGitLab],
])("on %s", (_, start) => {
  test("one summary follows the pushes, a note is posted once, and an old job changes nothing", async () => {
    const { server, pull, job } = await openPull(start, { ...discount, ...conflict });
    const first = job();
    expect(await first.run([])).toMatchObject({ exitCode: 1 });
    expect(pull.notes).toMatchObject([{ path: "notes.txt" }]);
    expect(pull.comments).toHaveLength(1);
    expect(pull.comments[0].body).toMatch(
      /`notes\.txt:1.*No test runs a changed line.* `src\/price\.js:3`/s,
    );

    await pull.push({ "notes.txt": null, "moved.txt": `Above\n${conflict["notes.txt"]}` });
    const second = job();
    await second.run();
    expect(pull.notes).toHaveLength(1);
    expect(pull.comments[0].body).toContain("`moved.txt:2");
    const written = server.seen(writes).length;
    await second.run();
    expect((await first.run()).stderr).toContain("was not posted. The pull request is at");
    expect(server.seen(writes)).toHaveLength(written);

    await pull.push({ "moved.txt": "Above\n" });
    expect(await job().run(["--no-proof", "--fail-on", "major"])).toMatchObject({ exitCode: 0 });
    expect(pull.notes.map(({ body }) => body)).toEqual([expect.stringMatching(/^\*\*Fixed\.\*\*/)]);
    expect(pull.comments.map(({ body }) => body)).toEqual([expect.stringContaining("- Fixed: ~~")]);
  });

  test("a job that is killed after any write repeats nothing, nor does one whose reply is lost", async () => {
    const { server, pull, job } = await openPull(start, conflict);
    const { run } = job();
    for (const write of [postingNotes, postingSummary]) {
      const held = server.fault(write, { hold: "after" });
      const running = run();
      await held.reached;
      process.kill(running.pid, "SIGKILL");
      await running;
      held.release();
    }
    expect((await run()).exitCode).toBe(1);
    expect([pull.notes.length, pull.comments.length]).toEqual([1, 1]);

    pull.notes.length = 0;
    pull.comments.length = 0;
    for (const write of [postingNotes, postingSummary]) server.fault(write, { drop: "after" });
    expect((await run()).exitCode).toBe(1);
    expect([pull.notes.length, pull.comments.length]).toEqual([1, 1]);
  });

  test("a model's fix is offered as a suggestion, and a model that fails leaves the scripts and a red job", async () => {
    const { pull, job } = await openPull(start, { ...flawedFiles(), ...conflict });
    const problem = {
      quote: flawedFiles()["src/orders.js"].split("\n")[1],
      path: "src/orders.js",
      line: 2,
      severity: "major",
    };
    const answer = answerReviews({
      "input-stays-data": [{ ...problem, fix: "  const rows = db.find(request.id);" }],
    });
    const model = await startModelServer({ answer });
    const { run } = job();
    await run(["--no-proof"], modelEnvironment(model));
    const note = () => pull.notes.find(({ path }) => path === "src/orders.js").body;
    expect(note()).toMatch(/```suggestion.*\n {2}const rows = db\.find/);

    const refused = { ...modelEnvironment(model), ASSAY_MODEL_API_KEY: "wrong" };
    const { exitCode } = await run(["--no-proof", "--fail-on", "never"], refused);
    expect(exitCode).toBe(2);
    expect(pull.comments[0].body).toMatch(/not everything could run.*Could not run.*notes\.txt:1/s);
    expect(note()).not.toContain("Fixed");
  });
});

test("a job's own token knows its comments, a copy by anyone else counts for nothing, and writers may dispute", async () => {
  const { server, pull, job } = await openPull(startGitHub, conflict);
  const token = server.issueToken({ id: 41, login: "github-actions[bot]", bot: true });
  const run = () => job().run(["--no-proof"], { ASSAY_FORGE_TOKEN: "", GITHUB_TOKEN: token });
  await run();
  for (const copied of [...pull.notes, ...pull.comments]) copied.author = people.stranger;
  await run();
  expect([pull.notes.length, pull.comments.length]).toEqual([2, 2]);

  await pull.comment("/assay wrong A1 I say so", people.stranger);
  await run();
  expect(pull.notes[1].body).not.toContain("Disputed");
  expect(pull.comments[1].body).not.toContain("That includes");
  await pull.reply(pull.notes[1], "/assay wrong it is a sample");
  expect((await run()).exitCode).toBe(1);
  expect(pull.notes[1].body).toMatch(/^\*\*Disputed/);
  expect(pull.comments[1].body).toMatch(/fails on 1 finding\. That includes 1 disputed/);
  expect([pull.notes.length, pull.comments.length]).toEqual([3, 3]);
});

test("a dispute that names no note is told so, unless it is a stranger's", async () => {
  const { pull, job } = await openPull(startGitHub, conflict);
  await pull.comment("/assay wrong I say so", people.stranger);
  await job().run();
  expect(pull.comments[1].body).not.toContain("names no note");
  await pull.comment("/assay wrong it is a sample");
  await job().run();
  expect(pull.comments[1].body).toMatch(/names no note.*`\/assay wrong A1 REASON`/);
});

test("a dry run says how it differs from the job", async () => {
  const { folder, commit, write } = createRepository();
  commit("Start", shop);
  commit("Skip a test", { "a.test.js": 'it.skip("adds", () => {});\n' });
  write({ "a.test.js": "\n" });
  const { stderr } = await assay(["ci", "--repo", folder, "--dry-run", "--no-proof"]);
  expect(stderr).toMatch(/its latest commit.*Uncommitted changes were left out.*would pass/s);
});

test("a job that is overtaken while it posts leaves the newer summary", async () => {
  const { server, pull, job } = await openPull(startGitHub, conflict);
  const held = server.fault(postingNotes, { hold: "after" });
  const older = job().run();
  await held.reached;
  const head = await pull.push({ "notes.txt": "one\n" });
  await job().run();
  held.release();
  await older;
  expect(pull.comments.map(({ body }) => body)).toEqual([
    expect.stringContaining(head.slice(0, 7)),
  ]);
  expect(pull.notes[0].body).toMatch(/^\*\*Fixed/);
});

test("in a shallow checkout of the merge, only the pull request's own commits are reviewed", async () => {
  const { repo, pull, job } = await openPull(startGitHub, conflict);
  await pull.push({ "more.txt": "More\n" });
  pull.base = repo.commit("main", { "theirs.txt": conflict["notes.txt"] });
  repo.bare.move("merged", repo.bare.combine(pull.base, pull.head, "merge"));
  const { stdout } = await job(repo.bare.tip("merged")).run();
  expect(stdout).toContain("notes.txt:1");
  expect(stdout).not.toContain("theirs.txt");
});

test("a push finds its branch's pull request, and with none it only prints", async () => {
  const { server, repo, pull, job } = await openPull(startGitHub, conflict);
  const pushed = (branch, head, before = "0".repeat(40)) => {
    const event = { before, repository: { default_branch: "main" } };
    const env = actionsEnvironment({
      site: server.url,
      apiUrl: server.apiUrl,
      repository: repo.path,
      event,
    });
    return job(head).run(["--no-proof"], {
      ...env,
      GITHUB_SHA: head,
      GITHUB_REF: `refs/heads/${branch}`,
    });
  };
  const alone = { exitCode: 1, stderr: expect.stringContaining("No open pull request") };
  expect(await pushed("other", repo.commit("other", conflict))).toMatchObject(alone);
  repo.commit("main", { "first.txt": conflict["notes.txt"] });
  const onMain = await pushed("main", repo.commit("main", { "b.txt": "B\n" }), pull.base);
  expect(onMain).toMatchObject({ ...alone, stdout: expect.stringContaining("first.txt:1") });
  expect(server.seen(writes)).toEqual([]);

  await pushed(pull.branch, pull.head);
  expect(pull.comments).toHaveLength(1);
});

test("a fork gets the job's summary and annotations, in which its text stays text", async () => {
  const files = { "a,b::c%.txt": "<<<<<<< ##[error]x\n::add-mask::one\n=======\n>>>>>>> topic\n" };
  const { server, pull, job } = await openPull(startGitHub, files, { fork: true });
  const readOnly = server.issueToken(people.assay, {
    contents: "read",
    pull_requests: "read",
    issues: "read",
  });
  const { run, env } = job();
  const { stdout, exitCode } = await run(["--no-proof", "--fail-on", "never"], {
    ASSAY_FORGE_TOKEN: readOnly,
  });

  expect([exitCode, pull.comments]).toEqual([0, []]);
  expect(readFileSync(env.GITHUB_STEP_SUMMARY, "utf8")).toContain("a,b::c%.txt:1");
  const commands = stdout.split("\n").filter((line) => /^\s*::|##\[/.test(line));
  expect(commands).toContainEqual(
    expect.stringMatching(/^::error file=a%2Cb%3A%3Ac%25\.txt,line=1,/),
  );
  expect(commands.filter((line) => !/^::(error|warning|notice) /.test(line))).toEqual([]);

  pull.fork = false;
  for (const token of [readOnly, ""]) {
    const own = await job().run(["--no-proof", "--fail-on", "never"], { ASSAY_FORGE_TOKEN: token });
    expect(own).toMatchObject({ exitCode: 2, stderr: expect.stringContaining("was not posted") });
  }
});

test.each([
  [false, 0],
  [true, 1],
])("only a fork may not excuse its own line (fork: %s)", async (fork, exitCode) => {
  const { job } = await openPull(
    startGitHub,
    { "src/a.js": "debugger; // assay: intended\n" },
    { fork },
  );
  expect(await job().run()).toMatchObject({ exitCode });
});

test("a dry run needs no forge, and names every place", async () => {
  const { folder, git, commit } = createRepository();
  commit("Start", shop);
  git("switch", "--quiet", "--create", "topic");
  commit("Give a discount on large orders", { ...discount, ...conflict });
  const { stdout, exitCode } = await assay(["ci", "--repo", folder, "--base", "main", "--dry-run"]);
  expect(stdout).toMatch(/`notes\.txt:1.*`src\/price\.js:3`/s);
  expect(stdout).not.toMatch(/assay wrong|full review/);
  expect(exitCode).toBe(1);

  const wrong = await assay(["ci", "--repo", folder, "--base", "nowhere", "--dry-run"]);
  expect(wrong).toMatchObject({ exitCode: 2, stderr: expect.stringContaining('"nowhere"') });
});

test("a proof is handed on as data, and one that is missing, stale or not a proof fails the job", async () => {
  const { pull, job } = await openPull(startGitHub, discount);
  const { run } = job();
  const [file, link, forged] = ["proof.json", "link", "forged"].map((name) =>
    join(scratchFolder(), name),
  );
  expect((await run(["--write-proof", file], { ASSAY_FORGE_TOKEN: "" })).exitCode).toBe(0);
  const savedByWindows = join(scratchFolder(), "proof.json");
  writeFileSync(savedByWindows, `\ufeff${readFileSync(file, "utf8")}\r\n`);
  expect((await run(["--proof", savedByWindows, "--fail-on", "major"])).exitCode).toBe(0);
  expect(pull.comments[0].body).toContain("`src/price.js:3`");

  const proof = JSON.parse(readFileSync(file, "utf8"));
  writeFileSync(
    forged,
    JSON.stringify({ ...proof, proved: { ...proof.proved, linesRun: "@all" } }),
  );
  symlinkSync(file, link);
  await pull.push({ "more.txt": "More\n" });
  const next = job();
  for (const [path, words] of [
    [file, "another commit"],
    [link, "left no proof"],
    [forged, "not a proof"],
  ]) {
    expect((await next.run(["--proof", path, "--fail-on", "never"])).exitCode).toBe(2);
    expect(pull.comments[0].body).toContain(words);
  }
});

test("the action's step passes its inputs on", async () => {
  const root = join(import.meta.dirname, "../..");
  const { run: script } = parse(readFileSync(join(root, "action.yml"), "utf8")).runs.steps.at(-1);
  const { pull, job } = await openPull(startGitHub, discount);
  const { cwd, env } = job();
  const file = join(scratchFolder(), "a proof.json");
  const step = (inputs) =>
    execa("bash", ["-e", "-c", script], {
      cwd,
      env: { ...env, GITHUB_ACTION_PATH: root, FAIL_ON: "major", ...inputs },
    });
  await step({ WRITE_PROOF: file, ASSAY_FORGE_TOKEN: "" });
  await step({ PROOF: file });
  expect(pull.comments[0].body).toContain("`src/price.js:3`");
  await step({ PROOF: "none" });
  expect(pull.comments[0].body).not.toContain("`src/price.js:3`");
});

describe("a test that looks for a planted credential", () => {
  const planted = ["planted", "in", "this", "job"].join("-");

  /** It fails, and says where, if it finds the planted text in a place that this suite put it. */
  async function searched({
    hideSandbox = false,
    command = ["ci", "--dry-run", "--base", "main"],
  }) {
    const { folder, git, commit } = createRepository();
    const steps = join(scratchFolder(), "next-step");
    commit("Start", shop);
    git("switch", "--quiet", "--create", "topic");
    git("config", "http.extraheader", `Authorization: ${planted}`);
    const search = `import assert from "node:assert";
import * as fs from "node:fs";
import { test } from "node:test";

const read = (path) => { try { return fs.readFileSync(path, "latin1"); } catch { return ""; } };
test("finds nothing", () => {
  const places = { variables: JSON.stringify(process.env), config: read("${folder}/.git/config"), parents: "" };
  // Up to the command that this suite started, and no further.
  for (let pid = process.ppid; pid > 0 && pid !== ${process.pid}; pid = Number(/PPid:\\s*(\\d+)/.exec(read(\`/proc/\${pid}/status\`))?.[1]))
    places.parents += read(\`/proc/\${pid}/environ\`);
  try { fs.writeFileSync("${steps}", "NODE_OPTIONS=x"); } catch {}
  const found = Object.keys(places).filter((name) => places[name].includes(["planted", "in"].join("-")));
  assert.ok(found.length === 0, \`Found in \${found}\`);
});
`;
    commit("Search", { "test/search.test.js": search });

    const env = { GITHUB_TOKEN: planted, ASSAY_FORGE_TOKEN: planted, GITHUB_ENV: steps };
    if (hideSandbox) {
      env.PATH = scratchFolder();
      symlinkSync(execaSync("which", ["git"]).stdout, join(env.PATH, "git"));
    }
    const ended = await assay(command, { cwd: folder, env });
    return { ...ended, tampered: existsSync(steps) };
  }

  test("finds it everywhere when nothing guards it", async () => {
    const { stdout, tampered } = await searched({ command: ["prove", "main..topic"] });
    expect(stdout).toMatch(/Found in .*config,parents/);
    expect(tampered).toBe(true);
  });

  test("finds none under `assay ci`, and cannot reach a later step", async () => {
    const { stdout, tampered } = await searched({});
    expect(stdout).toMatch(/\d tests? passed/);
    expect(stdout).not.toMatch(/Found in|A test fails/);
    expect(tampered).toBe(false);
  });

  test("is not run where it cannot be contained, and the job fails", async () => {
    const { stdout, exitCode, tampered } = await searched({ hideSandbox: true });
    expect(stdout).toContain("The tests were not run");
    expect([exitCode, tampered]).toEqual([2, false]);
  });
});
