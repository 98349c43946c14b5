import { readFileSync } from "node:fs";
import { join } from "node:path";
import { parse } from "smol-toml";
import { expect, test } from "vitest";
import { assay } from "../../support/cli.ts";
import { createRepository } from "../../support/git.ts";

function withSettings(files) {
  const { folder, write } = createRepository();
  write(files);
  return {
    init: () => assay(["init", "--no-workflow", "--claude", "--codex"], { cwd: folder }),
    read: () => Object.keys(files).map((path) => readFileSync(join(folder, path), "utf8")),
  };
}

test("init adds to the agents' settings once, and keeps what they hold", async () => {
  const theirs = '{ "hooks": [{ "type": "command", "command": "make lint" }] }';
  const toml = '# Ours\r\nmodel = "m"\r\n[mcp_servers.docs]\r\ncommand = "docs"';
  const { init, read } = withSettings({
    ".mcp.json":
      '\ufeff{\r\n\t"id": 12345678901234567890,\r\n\t"mcpServers": {"docs": {}}\r\n}\r\n',
    ".claude/settings.json": `{ "model": "m", "hooks": { "Stop": [${theirs}] } }`,
    ".codex/config.toml": toml,
    ".codex/hooks.json": "",
  });
  expect((await init()).exitCode).toBe(0);

  const [servers, settings, config, hooks] = read();
  expect(servers).toMatch(/^\ufeff\{\r\n\t"id": 12345678901234567890,/);
  expect(servers + config).not.toMatch(/[^\r]\n/);
  expect(Object.keys(JSON.parse(servers.slice(1)).mcpServers)).toEqual(["docs", "assay"]);
  const ours = { hooks: [{ command: expect.stringMatching(/ stop-hook \|\| exit 1$/) }] };
  expect(JSON.parse(settings)).toMatchObject({
    model: "m",
    hooks: { Stop: [JSON.parse(theirs), ours] },
  });
  expect(config.startsWith(toml)).toBe(true);
  expect(parse(config).mcp_servers.assay.args.at(-1)).toBe("mcp");
  expect(JSON.parse(hooks).hooks.Stop).toMatchObject([ours]);

  await init();
  expect(read()).toEqual([servers, settings, config, hooks]);
});

test("settings that init cannot add to are left whole, with the reason", async () => {
  const files = {
    ".mcp.json": '{ "mcpServers": [] }',
    ".claude/settings.json": '{\n  "model" "m" }',
    ".codex/config.toml": 'mcp_servers = { docs = { command = "docs" } }\n',
    ".codex/hooks.json": '{ "hooks": { "Stop": {} } }',
  };
  const { init, read } = withSettings(files);
  const { exitCode, stdout } = await init();

  expect([exitCode, read()]).toEqual([1, Object.values(files)]);
  expect(stdout).toContain("settings.json as it is: line 2 is not JSON");
  expect(stdout.match(/Add this to it yourself/g)).toHaveLength(4);
});
