import { appendFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, test } from "vitest";
import { git, newMachine, newRemote } from "../cli/ledger/rig.ts";
import { brokenCart, cart } from "../support/cart.ts";
import { assay, scratchFolder } from "../support/cli.ts";
import { newBoard } from "../workers/ledger/board.ts";
import { agentNames, setUpAgent } from "./agents.ts";
import { usage } from "./model.ts";

const perTurn = usage.input + usage.output;

/** One attempt by a real agent, under the runner and contained. */
async function attemptBy(name, steps, envelope, more = []) {
  const [board, remote] = [await newBoard(), newRemote(cart)];
  const machine = newMachine(board, remote);
  const asked = await board.approved({ envelope });
  const { seen, variables, PATH } = await setUpAgent(name, machine.home, steps);
  const passed = Object.keys(variables).flatMap((variable) => ["--env", variable]);
  const options = ["--once", "--preset", name, "--cost-class", "free", ...passed, ...more];
  const { stdout } = await machine.run(null, options, { ...variables, PATH });

  expect(seen.strays).toEqual([]);
  return { ...(await board.read(asked)), seen, remote, stdout };
}

describe.each(agentNames)("%s", (name) => {
  test("under the runner, with no money to spend, it calls every tool and its work is pushed", async () => {
    const steps = [
      { tool: "requirement" },
      { tool: "practices" },
      { shell: "sed -i 's/a + b/a - b/' cart.js && assay checkpoint 'Changed the total.'" },
      { tool: "prove" },
      { shell: "git checkout -q cart.js && echo Totals. >> README.md && git commit -qam Explain" },
      { tool: "review" },
      { tool: "offer", arguments: { criterion: 1, check: "adds" } },
      { tool: "checkpoint", arguments: { summary: "Explained it.", proof: "README.md" } },
      { tool: "finish", arguments: { claims: [{ kind: "tests_pass" }] } },
    ];
    const { attempt, seen, remote, stdout } = await attemptBy(name, steps, { spendUsd: 0 });

    const called = steps.flatMap(({ tool }) => tool ?? []);
    const listed = seen.tools.flatMap((tool) => /^mcp__assay.*__(.+)/.exec(tool)?.[1] ?? []);
    expect(listed.toSorted(), stdout).toEqual(called.toSorted());
    const answers = [
      "Make it so.",
      "no-focused-tests",
      "Recorded.",
      "A test fails",
      "",
      "No problems",
      "running",
      "running",
      "Noted.",
    ];
    expect(seen.results).toEqual(answers.map((text) => expect.stringContaining(text)));
    expect(attempt).toMatchObject({
      status: "completed",
      claims: [{ kind: "tests_pass" }],
      declaredTokens: seen.turns * perTurn,
    });
    expect(git(remote, "log", "--format=%s", `main..${attempt.head}`)).toBe("Explain");
  });

  test("after assay init, it has the tools, and the stop hook sends it back once", async () => {
    const [{ folder }, home] = [brokenCart(), scratchFolder()];
    await assay(["init", "--no-workflow", `--${name}`], { cwd: folder });
    const { seen, variables, PATH } = await setUpAgent(name, home, [{ tool: "review" }]);

    // These stand for the approvals that a person gives when the agent first starts, and for
    // the moment in which they type, while the server starts.
    const trusting = {
      claude: ["-p", "--allowedTools=mcp__assay", '--settings={"enableAllProjectMcpServers":true}'],
      codex: [
        "exec",
        "--dangerously-bypass-hook-trust",
        "-c",
        "mcp_servers.assay.required=true",
        "-",
      ],
    };
    if (name === "codex") {
      const trusted = `[projects."${folder}"]\ntrust_level = "trusted"\n`;
      appendFileSync(join(home, ".codex/config.toml"), trusted);
    }
    const env = { ...variables, PATH, HOME: home };
    await execa(name, trusting[name], { cwd: folder, env, extendEnv: false, input: "Look." });

    expect(seen.tools).toEqual(expect.arrayContaining(["mcp__assay__review", "mcp__assay__prove"]));
    expect(seen.results).toEqual([expect.stringContaining("notes.txt:1")]);
    expect(seen.conversation).toMatch(/Assay checked the work.*notes\.txt:1.*A test fails/);
    expect([seen.turns, seen.strays]).toEqual([3, []]);
  });

  test("over HTTP, it lists the worker's tools and claims work", async () => {
    const [board, home] = [await newBoard(), scratchFolder()];
    const asked = await board.approved();
    const { seen, variables, PATH } = await setUpAgent(name, home, [{ tool: "claim" }]);
    const { base, token } = board.runner;
    const url = `${base}/mcp`;
    const headers = { authorization: `Bearer \${ASSAY_TOKEN}` };
    const mcpServers = { assay: { type: "http", url, headers, alwaysLoad: true } };
    const server = `{url="${url}",bearer_token_env_var="ASSAY_TOKEN",required=true}`;
    const connecting = {
      claude: ["-p", "--allowedTools=mcp__assay", `--mcp-config=${JSON.stringify({ mcpServers })}`],
      codex: ["exec", "--skip-git-repo-check", "-c", `mcp_servers.assay=${server}`, "-"],
    };
    const env = { ...variables, PATH, HOME: home, ASSAY_TOKEN: token };
    await execa(name, connecting[name], { cwd: home, env, extendEnv: false, input: "Work." });

    expect(seen.tools.filter((tool) => tool.startsWith("mcp__assay"))).toHaveLength(6);
    expect([seen.results, seen.strays]).toEqual([[expect.stringContaining("Make it so.")], []]);
    expect((await board.read(asked)).state).toBe("building");
  });
});

test("claude is stopped at the message whose output passes the token cap", async () => {
  const steps = [{ shell: "echo 1 > a; sleep 600" }];
  const { attempt, seen, stdout } = await attemptBy("claude", steps, { tokens: perTurn - 1 });
  expect([attempt.status, attempt.declaredTokens, seen.turns]).toEqual(["halted", perTurn, 1]);
  expect(stdout).not.toContain("stream_event");
});

test("claude keeps to the spend cap", async () => {
  const steps = [{ shell: "echo 1 > a" }, { shell: "echo 2 > a" }];
  const { attempt, seen } = await attemptBy("claude", steps, { spendUsd: 0.0001 });
  expect([attempt.status, seen.turns]).toEqual(["halted", 1]);
});

test("uncontained, codex keeps its own sandbox, and finds assay in it", async () => {
  const steps = [{ shell: "echo 1 > a; assay finish --claim tests_pass" }];
  const { attempt, seen } = await attemptBy("codex", steps, {}, ["--uncontained"]);
  expect(seen.conversation).toContain("workspace-write");
  expect(seen.results).toEqual([expect.stringContaining("Noted.")]);
  expect(attempt).toMatchObject({ status: "completed", claims: [{ kind: "tests_pass" }] });
});
