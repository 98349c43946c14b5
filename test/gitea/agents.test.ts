import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { root } from "../../cli/platform/launch/build.js";
import { serve } from "../cli/operations/serving.ts";
import { answerReviews } from "../support/answers.ts";
import { apiClient } from "../support/api.ts";
import { assay, scratchFolder } from "../support/cli.ts";
import { discount, shop } from "../support/job.ts";
import { commandsOf, openTerminal } from "../support/page.ts";
import { newProvider } from "../workers/models/setup.ts";
import { createGiteaRepository, startGitea } from "./gitea.ts";
import { registerRunner } from "./runner.ts";

const gitea = await startGitea();
afterAll(gitea.stop);

const workflow = `on: pull_request
jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - run: |
          git fetch --quiet --unshallow origin HEAD "$(git rev-parse HEAD)"
          "$RUNNER_TEMP/assay/node_modules/.bin/assay" report run --test 'node --test --test-reporter=junit > "$ASSAY_JUNIT"'
`;

const drafted = {
  title: "Give a discount on large orders",
  objective: "More than ten items cost nine each.",
  criteria: [{ text: "Eleven items cost 99.", check: "eleven cost nine each" }],
  scope: ["src", "test"],
};

/** It takes the name of its test from its prompt. */
const agent = `#!/bin/sh
set -e
name=$(sed -n 's/^1\\..*(check: \\(.*\\))$/\\1/p' | head -n 1)
cat > src/price.js <<'END'
${discount["src/price.js"]}END
echo "test('$name', () => assert.equal(price(11), 99));" >> test/price.test.js
assay finish --claim tests_pass
`;

test("the guide takes an issue to a merged, verified constat in eight commands", async () => {
  const files = { ...shop, ".gitea/workflows/test.yml": workflow };
  const { path, clone, api: repo } = await createGiteaRepository(gitea, "shop", files);
  await repo.post("/issues", { title: "Discount", body: "Over ten, each should cost 9." });
  const nextJob = await registerRunner(gitea, path);
  const model = await newProvider({ answer: answerReviews({}, () => ({ json: drafted })) });
  const server = await serve(scratchFolder());
  await server.printed(/Next steps/);

  const programs = scratchFolder();
  writeFileSync(join(programs, "claude"), agent, { mode: 0o755 });
  const { type } = openTerminal({ cwd: clone.folder, programs });
  const { baseUrl, model: name, apiKey } = model.setting();
  const commands = commandsOf(join(root, "docs/guides/agents.md"), {
    "http://127.0.0.1:8787": server.url,
    "https://api.openai.com/v1": baseUrl,
    YOUR_TOKEN: gitea.tokens.owner,
    YOUR_MODEL: name,
  });
  expect(commands.length).toBeLessThanOrEqual(8);
  expect(commands.filter((line) => /assay api|[;&|`]|\$\(/.test(line))).toEqual([]);

  const answers = [
    [/Token \(not shown\): /, server.adminToken],
    [/Key \(not shown\): /, apiKey],
    [/Post reviews.*\[y\/N\]/, "n"],
    [/eleven cost nine each.*Approve REQ-1\? \[y\/N\]/s, "y"],
  ];
  let screen = "";
  for (const line of commands) {
    const { exitCode, output } = await type(line, answers);
    screen += `$ ${line}\n${output}\n`;
    expect(exitCode, screen).toBe(0);
    if (!line.startsWith("assay runner")) continue;

    // The repository's own CI, which the pull request has started.
    const job = await nextJob();
    for (const start of job.starts) expect(await start()).toMatchObject({ exitCode: 0 });
    await job.upload("assay-report/probe.json");
    await job.end();
  }

  expect(screen).toContain("passed, and seen to fail without the change");
  expect(screen).toMatch(/Constat 1 is sealed, and verifies.*release of REQ-1 is merged/s);
  expect(screen).not.toContain(server.adminToken);
  expect(screen).not.toContain(apiKey);
  expect((await repo.get("/pulls/2")).merged).toBe(true);
  expect(await repo.get("/raw/src/price.js")).toBe(discount["src/price.js"]);

  const api = apiClient(`${server.url}/v1/workspaces/getting-started`, server.adminToken);
  expect(await api.get("/requirements/REQ-1")).toMatchObject({
    state: "verified",
    settled: "merged",
  });
  const runners = (await api.get("/tokens")).data.filter(({ kind }) => kind === "runner");
  expect(runners).toMatchObject([{ revokedAt: expect.any(String) }]);

  const cwd = scratchFolder();
  const saved = { constat: "/projects/shop/constats/1", keys: "/keys" };
  for (const [file, route] of Object.entries(saved))
    writeFileSync(join(cwd, file), JSON.stringify(await api.get(route)));
  const verified = await assay(["verify", "constat", "--key", "keys", "--json"], { cwd });
  expect(JSON.parse(verified.stdout)).toMatchObject({
    sound: true,
    statement: { predicate: { judge: { personOutsideHarness: true } } },
  });
}, 400_000);
