import { existsSync, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { expect, test } from "vitest";
import { UsageMeter } from "../../../cli/ledger/runner/usage.ts";
import { scratchFolder } from "../../support/cli.ts";
import { newBoard } from "../../workers/ledger/board.ts";
import { git, newMachine, newRemote } from "./rig.ts";

/** Stands in for the Docker client: it notes its arguments, and runs the command with no container. */
function standInDocker() {
  const folder = scratchFolder();
  const script =
    '#!/bin/sh\necho "$@" > "$NOTES/docker"\nwhile [ "$1" != /bin/sh ]; do shift; done\nexec "$@"\n';
  writeFileSync(join(folder, "docker"), script, { mode: 0o755 });
  return { PATH: `${folder}:${process.env.PATH}` };
}

test("near a person's login the runner does not start uncontained, and commits a container's work", async () => {
  const [board, remote] = [await newBoard(), newRemote()];
  const machine = newMachine(board, remote);
  const asked = await board.approved();
  mkdirSync(join(machine.home, ".config/assay"), { recursive: true });
  writeFileSync(
    join(machine.home, ".config/assay/login.json"),
    JSON.stringify({ token: board.api.token }),
  );

  const refused = await machine.run("true", ["--once", "--uncontained"]);
  expect(refused).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/login\.json.*--uncontained/),
  });
  expect((await board.read(asked)).attempt).toBeNull();

  await machine.run(
    "echo 1 > new.txt; echo 'gitdir: /nowhere' > .git",
    ["--once", "--container", "node:24"],
    standInDocker(),
  );
  const { attempt } = await board.read(asked);
  expect(git(remote, "diff", "--name-only", "main", attempt.head)).toBe("new.txt");
  expect(machine.note("docker")).toMatch(/--read-only --cap-drop=ALL.*--env=ASSAY_TOKEN .*node:24/);
  expect(machine.note("docker")).not.toContain("assay_attempt_");
});

test("a contained agent finds none of its user's credentials, and its commits are pushed", async () => {
  const [board, remote] = [await newBoard(), newRemote()];
  const machine = newMachine(board, remote);
  const asked = await board.approved();
  for (const path of [".git-credentials", ".ssh/id_ed25519", ".config/assay/login.json"]) {
    mkdirSync(dirname(join(machine.home, path)), { recursive: true });
    writeFileSync(join(machine.home, path), JSON.stringify({ token: "planted" }));
  }
  git(machine.clone, "config", "http.extraheader", "Authorization: planted");
  writeFileSync(join(machine.clone, ".env"), "KEY=planted");

  const agent = `{ grep -rls 'plant[e]d' ~ ${machine.clone} /proc/[0-9]*/environ; git config -l | grep 'plant[e]d'
    git push -q ${remote} HEAD:refs/heads/mine 2>/dev/null && echo pushed; echo looked; } > "$NOTES/found"
    echo 1 > a; git add a; git commit -qm "Add a"; echo 2 > b; git diff --name-only origin/main > "$NOTES/diff"`;
  const done = await machine.run(agent, ["--once"], { OTHER_TOKEN: "planted" });
  expect([done.exitCode, machine.note("found"), machine.note("diff")]).toEqual([0, "looked", "a"]);

  const { head } = (await board.read(asked)).attempt;
  expect(git(remote, "log", "-1", "--format=%s", `${head}^`)).toBe("Add a");
  expect(git(remote, "diff", "--name-only", "main", head)).toBe("a\nb");
});

test("nothing that a contained agent plants in a git folder is run outside", async () => {
  const [board, remote] = [await newBoard(), newRemote()];
  const machine = newMachine(board, remote);
  const asked = await board.approved();
  const sign = join(scratchFolder(), "ran");

  const agent = `plant() {
      mkdir -p $1/hooks; printf '#!/bin/sh\ntouch ${sign}' | tee $1/hooks/pre-push > $1/hooks/reference-transaction
      chmod +x $1/hooks/*; git config -f $1/config filter.x.clean 'touch ${sign}; cat'
      git config -f $1/config core.fsmonitor 'touch ${sign}'; }
    git init -q inner; echo '* filter=x' | tee .gitattributes > inner/.gitattributes; echo 1 > inner/a
    git -C inner add .; git -C inner -c user.name=a -c user.email=a@example.com commit -qm A
    git add .; git commit -qm "Add inner"; echo 2 > inner/a; echo 3 > b
    plant inner/.git; plant $(git rev-parse --git-common-dir); plant ${machine.clone}/.git; true`;
  expect((await machine.run(agent, ["--once"])).exitCode).toBe(0);

  expect(git(remote, "show", `${(await board.read(asked)).attempt.head}:b`)).toBe("3");
  expect(existsSync(sign)).toBe(false);
  expect(git(machine.clone, "config", "--list", "--local")).not.toContain(sign);
  expect(existsSync(join(machine.clone, ".git/hooks/pre-push"))).toBe(false);
});

test("a preset has its own settings, renews its login, and is given time to stop", async () => {
  const [board, remote] = [await newBoard(), newRemote()];
  const machine = newMachine(board, remote);
  await board.approved();
  const claude = `#!/bin/sh
    trap 'sleep 0.2; echo stopped >> "$NOTES/seen"; exit' TERM
    cd; echo renewed > .claude/.credentials.json; echo hook | tee .claude/settings.json >> .claude.json
    cat .claude/settings.json .claude.json .claude/history.jsonl > "$NOTES/seen"; touch "$NOTES/up"
    sleep 600 & wait`;
  const files = {
    "bin/claude": claude,
    ".claude/settings.json": "settings\n",
    ".claude/.credentials.json": "old\n",
    ".claude/history.jsonl": "history\n",
    ".claude.json": "state\n",
  };
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(machine.home, path)), { recursive: true });
    writeFileSync(join(machine.home, path), text, { mode: 0o755 });
  }

  const PATH = `${machine.home}/bin:${process.env.PATH}`;
  const runner = machine.run(null, ["--preset", "claude"], { PATH });
  await expect.poll(() => machine.note("up")).toBe("");
  runner.kill("SIGINT");
  await runner;
  expect(machine.note("seen")).toMatch(/^settings\nstate\nhook\nstopped$/);
  const inHome = (path) => readFileSync(join(machine.home, path), "utf8");
  expect([".claude/.credentials.json", ".claude.json"].map(inHome)).toEqual([
    "renewed\n",
    "state\n",
  ]);
});

test("with no sandbox the runner starts only if it is told to go without", async () => {
  const board = await newBoard();
  const machine = newMachine(board, newRemote());
  const folder = scratchFolder();
  writeFileSync(join(folder, "bwrap"), "#!/bin/sh\nexit 1", { mode: 0o755 });
  const run = (args) => machine.run("echo 1 > a", args, { PATH: `${folder}:${process.env.PATH}` });
  const asked = await board.approved();

  expect((await run(["--once"])).stderr).toMatch(/cannot be contained.*--uncontained/);
  await run(["--once", "--uncontained"]);
  expect((await board.read(asked)).attempt).toMatchObject({ number: 1, status: "completed" });
});

test("a dry run prints the arguments, and the runner passes on none of Assay's tokens", async () => {
  const board = await newBoard();
  const machine = newMachine(board, newRemote());
  const run = (args, env) => machine.run("my agent", args, { ...standInDocker(), ...env });

  expect((await run(["--container", "node:24", "--dry-run"])).stdout).toMatch(
    /^docker run --rm .*--security-opt=no-new-privileges.*--pids-limit=1024.* node:24 \/bin\/sh -c 'my agent'$/,
  );
  expect((await run(["--once", "--env", "ASSAY_TOKEN"])).stderr).toContain(
    "its attempt's token, and no other",
  );
  const author = await board.api.member("author");
  expect((await run(["--once"], { ASSAY_TOKEN: author.token })).stderr).toContain(
    "a runner's token",
  );
});

test("usage is read from Claude Code's and Codex's output, without what came from a cache", () => {
  const usageOf = (...lines) => {
    const meter = new UsageMeter();
    for (const line of ["{ not json", ...lines.map((each) => JSON.stringify(each))])
      meter.read(line);
    return meter.usage;
  };
  const message = (id, output_tokens) => ({
    type: "assistant",
    message: {
      id,
      usage: {
        input_tokens: 10,
        cache_creation_input_tokens: 5,
        cache_read_input_tokens: 900,
        output_tokens,
      },
    },
  });
  const turn = {
    type: "turn.completed",
    usage: { input_tokens: 100, cached_input_tokens: 80, output_tokens: 7 },
  };

  expect(usageOf()).toEqual({});
  expect(usageOf(message("a", 1), message("a", 3), message("b", 2))).toEqual({ tokens: 35 });
  expect(
    usageOf(message("a", 1), { type: "result", total_cost_usd: 0.5, usage: { output_tokens: 40 } }),
  ).toEqual({ tokens: 40, spendUsd: 0.5 });
  expect(usageOf(turn, turn)).toEqual({ tokens: 54 });
});

test("the runner says what to do with no work, with a script that is hidden, and with finished work", async () => {
  const board = await newBoard();
  const machine = newMachine(board, newRemote());
  const script = join(machine.home, "agent.sh");
  writeFileSync(script, "#!/bin/sh\necho 1 > new.txt\n", { mode: 0o755 });
  const said = async (...args) =>
    (await machine.run(script, ["--once", "--prove-rounds", "0", ...args])).stdout;
  expect(await said()).toContain("Nothing can be claimed now.");

  await board.approved();
  expect(await said()).toMatch(/--allow-read PATH.*assay requirement retry REQ-1/s);

  await board.api.post("/requirements/REQ-1/retry", { reason: "The script was hidden." });
  const finished = await said("--allow-read", script);
  expect(finished).toMatch(/The work is on assay\/req-1-.*assay door REQ-1 --wait/s);
  expect(finished).not.toMatch(/Nothing can be claimed|--allow-read/);
});
