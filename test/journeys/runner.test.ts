import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { git, isRunning, newMachine, newRemote } from "../cli/ledger/rig.ts";
import { connectForge } from "../servers/forge/connect.ts";
import { scratchFolder } from "../support/cli.ts";
import { newWorkspace } from "../support/workspace.ts";
import { boardOf, newBoard } from "../workers/ledger/board.ts";

const waitsForever = `echo half > work.txt
  sh -c 'echo $0 > "$NOTES/$ASSAY_REQUIREMENT"; sleep 600; :' "waits-$ASSAY_ATTEMPT" & wait`;

test("two runners share three lanes, and the work of one that is killed is taken over", async () => {
  const [board, remote] = [await newBoard({ lanes: 3 }), newRemote()];
  const [doomed, steady] = [newMachine(board, remote), newMachine(board, remote)];
  const first = await board.approved();
  const killed = doomed.run(waitsForever, ["--lanes", "1", "--lease", "3", "--name", "doomed"]);
  await expect.poll(() => doomed.note("REQ-1")).toBeTruthy();

  const agent =
    'echo $ASSAY_LANE > "$NOTES/$ASSAY_REQUIREMENT"; cat > $ASSAY_REQUIREMENT.md; until [ -e "$NOTES/go" ]; do sleep 0.05; done';
  const runner = steady.run(agent, ["--name", "steady"]);
  const others = [await board.approved(), await board.approved(), await board.approved()];
  await expect.poll(() => [steady.note("REQ-2"), steady.note("REQ-3")]).toEqual(["2", "3"]);
  expect(await board.waiting(others[2])).toEqual(["no_free_lane"]);

  killed.kill("SIGKILL");
  await expect.poll(() => isRunning(doomed.note("REQ-1"))).toBe(false);
  await board.reaches(first, "blocked");
  await board.move(first, "retry", { reason: "Its machine died." });
  steady.leave("go");

  for (const asked of [first, ...others]) {
    await expect.poll(async () => (await board.read(asked)).attempt?.status).toBe("completed");
    const { attempt, reference } = await board.read(asked);
    expect(git(remote, "rev-parse", attempt.branch)).toBe(attempt.head);
    expect(git(remote, "diff", "--name-only", "main", attempt.head)).toBe(`${reference}.md`);
  }
  const { attempt } = await board.read(first);
  expect(attempt).toMatchObject({ number: 2, runner: { profile: "steady" }, claims: [] });
  expect(git(remote, "show", `${attempt.head}:REQ-1.md`)).toContain("Its machine died.");
  runner.kill("SIGINT");
  expect((await runner).exitCode).toBe(0);
  expect(git(steady.clone, "worktree", "list").split("\n")).toHaveLength(1);

  const kept = /refs\/assay\/kept\/\w+/.exec((await doomed.run("true", ["--once"])).stdout)[0];
  expect(git(doomed.clone, "show", `${kept}:work.txt`)).toBe("half");
});

test("an attempt opens one pull request, which a retry continues, and sees only its own token", async () => {
  const api = await newWorkspace();
  const files = { ".assay/setup": "echo KEY=1 > .env; mkdir deps; echo 1 > deps/a\n" };
  const { forge, repo, project } = await connectForge(api, { files });
  const board = await boardOf(api, project);
  const machine = newMachine(board, repo.remote);
  const asked = await board.approved({ objective: "Ping @team. Closes #1." });
  const env = { ASSAY_FORGE_TOKEN: forge.token, OTHER_SECRET: "hunter2" };

  const agent = `env > "$NOTES/env"; cp .env seen.txt; echo deps > .gitignore
    echo '{"type":"usage","tokens":1200,"spendUsd":0.25}'
    assay checkpoint "Wrote it" --next "Nothing" && assay finish --claim implemented "criteria_met: 1"`;
  const done = await machine.run(agent, ["--once"], env);
  expect(done).toMatchObject({
    exitCode: 0,
    stdout: expect.stringContaining("cannot be enforced"),
  });

  const { attempt } = await board.read(asked);
  expect(attempt).toMatchObject({
    status: "completed",
    pullRequest: 1,
    checkpoints: 1,
    declaredTokens: 1200,
    declaredSpendUsd: 0.25,
    claims: [{ kind: "implemented" }, { kind: "criteria_met", criteria: [1] }],
  });
  expect(git(repo.remote, "diff", "--name-only", "main", attempt.head)).toBe(
    ".gitignore\nseen.txt",
  );
  expect(machine.note("env")).toContain("ASSAY_TOKEN=assay_attempt_");
  for (const secret of [board.runner.token, forge.token, "hunter2"])
    expect(machine.note("env")).not.toContain(secret);

  const pull = repo.pull(1);
  expect(pull.body).toMatch(/^Assay: REQ-1\n\n```text\nPing @team/);

  await repo.check(attempt.head, "ci", "success");
  await board.reaches(asked, "validating");
  await board.judge(asked, "refuse");
  await board.move(asked, "retry", { reason: "Add the other file." });
  await machine.run("echo 2 > other.txt", ["--once"], env);
  const second = (await board.read(asked)).attempt;
  expect(second).toMatchObject({ number: 2, status: "completed", pullRequest: 1 });
  expect(git(repo.remote, "rev-parse", `${second.head}^`)).toBe(attempt.head);
  expect(repo.work).toHaveLength(1);
});

test("Ctrl-C pushes the unfinished work and hands it back; a lost lease stops the agent", async () => {
  const [board, remote] = [await newBoard(), newRemote()];
  const machine = newMachine(board, remote);
  const [withdrawn, interrupted] = [await board.approved(), await board.approved()];
  const runner = machine.run(waitsForever, ["--lease", "4"]);
  await expect.poll(() => machine.note("REQ-1") && machine.note("REQ-2")).toBeTruthy();

  await board.move(withdrawn, "withdraw", { reason: "Not needed." });
  await expect.poll(() => runner.said).toMatch(/REQ-1: The lease is lost.*Not needed/);
  expect([isRunning(machine.note("REQ-1")), isRunning(machine.note("REQ-2"))]).toEqual([
    false,
    true,
  ]);

  await expect
    .poll(async () => (await board.read(interrupted)).checkpoint?.summary)
    .toMatch(/runner saw/);

  runner.kill("SIGINT");
  expect((await runner).exitCode).toBe(0);
  expect(isRunning(machine.note("REQ-2"))).toBe(false);
  const { state, attempt } = await board.read(interrupted);
  expect([state, attempt.ending.reason]).toEqual(["approved", "handed_back"]);
  expect(git(remote, "branch", "--list", "assay/*").trim()).toBe(attempt.branch);

  await machine.run("echo whole >> work.txt", ["--once"]);
  expect(git(remote, "show", `${attempt.branch}:work.txt`)).toBe("half\nwhole");
});

test("stacked work is built on all the heads at the door", async () => {
  const [board, remote] = [await newBoard(), newRemote()];
  const machine = newMachine(board, remote);
  await Promise.all([board.approved(), board.approved()]);
  const top = await board.approved({
    dependencies: ["REQ-1", "REQ-2"],
    envelope: { stacking: true },
  });
  for (const lanes of ["2", "1"])
    await machine.run("ls > $ASSAY_REQUIREMENT", ["--once", "--lanes", lanes]);

  const { attempt } = await board.read(top);
  expect(git(remote, "show", `${attempt.head}:REQ-3`).split("\n").sort()).toEqual([
    "README.md",
    "REQ-1",
    "REQ-2",
    "REQ-3",
  ]);
});

test("the runner stops an agent at its time cap and at its token cap", async () => {
  const board = await newBoard();
  const slow = await board.approved({ envelope: { timeSeconds: 2 } });
  const greedy = await board.approved({ envelope: { tokens: 100 } });
  const usage = JSON.stringify({
    type: "assistant",
    message: { id: "m", usage: { input_tokens: 90, output_tokens: 20 } },
  });

  const done = await newMachine(board, newRemote()).run(`echo '${usage}'; sleep 600`, ["--once"]);
  expect(done.exitCode).toBe(1);
  expect((await board.read(slow)).failure.category).toBe("time_cap");
  expect(await board.read(greedy)).toMatchObject({
    failure: { category: "token_budget" },
    declaredTokens: 110,
  });
});

test("after two immediate failures the runner backs off, and leaves the board as it was", async () => {
  const board = await newBoard({ lanes: 1 });
  const asked = [await board.approved(), await board.approved(), await board.approved()];
  const runner = newMachine(board, newRemote()).run("echo Invalid API key >&2; exit 3");
  await expect.poll(() => runner.said).toMatch(/REQ-2: The attempt has halted/);
  runner.kill("SIGINT");
  await runner;

  const [blocked, returned, untouched] = await Promise.all(asked.map(board.read));
  expect(blocked.failure).toMatchObject({
    summary: "The agent exited with code 3.",
    detail: "Invalid API key",
  });
  expect(returned).toMatchObject({
    state: "approved",
    attempt: { ending: { reason: "handed_back" } },
  });
  expect(untouched).toMatchObject({ state: "approved", attempt: null });
});

test("what the agent writes in a folder of the setup's is pushed, and the setup's files are not", async () => {
  const setup = "mkdir -p gen/deep; echo KEY=1 > gen/.env; echo 1 > gen/deep/a\n";
  const board = await newBoard();
  const remote = newRemote({ ".assay/setup": setup, "old/a.txt": "a\n" });
  const machine = newMachine(board, remote);
  const asked = await board.approved();
  const agent = "echo 2 > 'gen/deep/né *'; echo MORE=2 >> gen/.env; rm -r old; echo 3 > old";
  const { stdout } = await machine.run(agent, ["--once"]);

  const { head } = (await board.read(asked)).attempt;
  expect(git(remote, "ls-tree", "-rz", "--name-only", head)).toBe(
    ".assay/setup\0README.md\0gen/deep/né *\0old\0",
  );
  const [, kept] = /changed gen\/\.env.*(refs\/assay\/kept\/[\w-]+)/.exec(stdout);
  expect(git(machine.clone, "show", `${kept}:gen/.env`)).toBe("KEY=1\nMORE=2");
});

test("a file in Git LFS is pushed with its content, or not at all", async () => {
  const board = await newBoard();
  const remote = newRemote({ ".gitattributes": "*.bin filter=lfs diff=lfs merge=lfs -text\n" });
  const machine = newMachine(board, remote);
  git(machine.clone, "remote", "set-url", "origin", `file://${remote}`);
  git(machine.clone, "lfs", "install", "--local");
  const asked = await board.approved();
  const agent = "echo draft > model.bin; git add .; git commit -m Draft; echo weights > model.bin";
  await machine.run(agent, ["--once"]);

  const { branch } = (await board.read(asked)).attempt;
  expect(git(remote, "show", `${branch}:model.bin`)).toContain("oid sha256:");
  const fresh = scratchFolder();
  git(fresh, "clone", "--quiet", "--no-checkout", `file://${remote}`, ".");
  git(fresh, "lfs", "install", "--local");
  git(fresh, "checkout", "--quiet", branch);
  expect(readFileSync(join(fresh, "model.bin"), "utf8")).toBe("weights\n");
  git(fresh, "checkout", "--quiet", "HEAD^");
  expect(readFileSync(join(fresh, "model.bin"), "utf8")).toBe("draft\n");

  const stranded = await board.approved();
  git(machine.clone, "config", "lfs.url", `file://${scratchFolder()}/gone`);
  await machine.run("echo others > other.bin", ["--once"]);
  expect((await board.read(stranded)).failure.category).toBe("push_failed");
  expect(git(remote, "branch", "--list", "assay/*").trim()).toBe(branch);
});
