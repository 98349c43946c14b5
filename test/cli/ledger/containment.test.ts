import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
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

test("near a person's login the runner starts only with a container, whose work it still commits", async () => {
  const [board, remote] = [await newBoard(), newRemote()];
  const machine = newMachine(board, remote);
  const asked = await board.approved();
  mkdirSync(join(machine.home, ".config/assay"), { recursive: true });
  writeFileSync(
    join(machine.home, ".config/assay/login.json"),
    JSON.stringify({ token: board.api.token }),
  );

  const refused = await machine.run("true", ["--once"]);
  expect(refused).toMatchObject({
    exitCode: 2,
    stderr: expect.stringMatching(/login\.json.*--container/),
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
  expect((await run(["--once"], { ASSAY_TOKEN: board.api.token })).stderr).toContain(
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
