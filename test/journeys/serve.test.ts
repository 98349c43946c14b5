import { statSync, truncateSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { serve } from "../cli/operations/serving.ts";
import { apiClient } from "../support/api.ts";
import { assay, scratchFolder } from "../support/cli.ts";
import { joinedBy, visitor } from "../workers/console/visitor.ts";

const slugsOn = async (server, token) =>
  (await apiClient(server.url, token).get("/v1/workspaces")).data.map(({ slug }) => slug);

test("a server's state survives kill -9, a lost token, and a backup", async () => {
  const state = join(scratchFolder(), "state");
  const first = await serve(state);
  await apiClient(first.url, first.adminToken).post("/v1/workspaces", { slug: "a", name: "A" });
  expect(statSync(join(state, "secrets.json")).mode & 0o777).toBe(0o600);

  await first.printed(/Review of [0-9a-f]{7,}: .+Next steps/s);
  const operator = await joinedBy(/http\S+\/join\/\w+/.exec(first.output())[0]);

  const elsewhere = scratchFolder();
  const [sameState, samePort] = await Promise.all([
    assay(["serve", "--state", state, "--port", "0"]),
    assay(["serve", "--state", elsewhere, "--port", first.port]),
  ]);
  expect(sameState.stderr).toContain("is in use by a running Assay");
  expect(samePort.stderr).toContain(`Port ${first.port} is in use`);

  await first.end("SIGKILL");
  const second = await serve(state, { port: first.port });
  expect(second.adminToken).toBeUndefined();
  expect(await slugsOn(second, first.adminToken)).toEqual(["a", "getting-started"]);
  expect((await operator.get("/w/a")).status).toBe(200);
  await second.end();

  const { stdout: token } = await assay(["admin-token", "--state", state]);
  const archive = join(scratchFolder(), "backup.tar.gz");
  await assay(["backup", archive, "--state", state]);
  expect((await assay(["restore", archive, "--state", state])).stderr).toContain("holds a server");
  expect((await assay(["restore", archive, "--state", elsewhere])).exitCode).toBe(0);

  const restored = await serve(elsewhere, { port: first.port });
  expect((await operator.get("/w/a")).location).toContain("/sign-in");
  expect(await slugsOn(restored, token)).toEqual(["a", "getting-started"]);
  await expect(slugsOn(restored, first.adminToken)).rejects.toThrow("token_unknown");

  truncateSync(archive, statSync(archive).size - 100);
  const cut = await assay(["restore", archive, "--state", scratchFolder()]);
  expect(cut.stderr).toContain("is not a whole Assay backup");
});

test("behind a tunnel, links, cookies and the origin check follow the public address", async () => {
  const [origin, token] = ["https://assay.example.com", "a-token-from-the-environment"];
  const server = await serve(scratchFolder(), {
    args: ["--public-url", `${origin}/`],
    env: { ASSAY_ADMIN_TOKEN: token },
  });
  expect(await slugsOn(server, token)).toEqual(["getting-started"]);
  expect(server.output()).not.toContain(token);

  const [, path] = await server.printed(/https:\/\/assay\.example\.com(\/join\/\w+)/);
  const { headers } = await visitor(server.url).post(path, "join", {}, { origin });
  expect(headers.get("set-cookie")).toMatch(/^__Host-assay_session=.*; Secure/);
});

test.each([
  [["--port", "70000"], {}, "past the last port"],
  [["--public-url", "https://example.com/assay"], {}, "not an address with no path"],
  [["--public-url", "https://example.com"], { ASSAY_ADMIN_TOKEN: "short" }, "at least 20"],
])("serve %j is refused with its cause", async (args, env, cause) => {
  const { exitCode, stderr } = await assay(["serve", "--state", scratchFolder(), ...args], { env });
  expect([exitCode, stderr]).toEqual([2, expect.stringContaining(cause)]);
});
