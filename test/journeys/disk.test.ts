import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { describe, expect, onTestFinished, test } from "vitest";
import { launcher } from "../../cli/platform/launch/build.js";
import { whenServing } from "../cli/operations/serving.ts";
import { apiClient } from "../support/api.ts";
import { assay, scratchFolder } from "../support/cli.ts";
import { ask } from "../support/filled.ts";
import { overHttp } from "../support/mcp.ts";
import { adminAt } from "../workers/console/visitor.ts";

// In a user namespace of its own, anyone may mount a small disk, and even root obeys a file's mode.
const namespace = "--unshare-user --die-with-parent --cap-drop ALL --dev-bind / /".split(" ");
const { failed: noNamespaces } = await execa("bwrap", [...namespace, "true"], { reject: false });

const smallDisk = (state) => ["--size", String(40 * 2 ** 20), "--tmpfs", state];

function serveOn(mounts, state, first = "true") {
  const serve = [process.execPath, launcher, "serve", "--port", "0", "--state", state];
  const shell = ["sh", "-c", `${first}; exec "$@"`, "sh"];
  return execa("bwrap", [...namespace, ...mounts, ...shell, ...serve], {
    cwd: scratchFolder(),
    env: { ASSAY_ADMIN_TOKEN: "", STATE: state },
    reject: false,
    all: true,
  });
}

async function health({ url }) {
  const { status, body } = await apiClient(url).send("GET", "/healthz");
  return [status, body.code ?? body.status];
}

describe.skipIf(noNamespaces)("on a real disk", () => {
  test("a start with no room says so in one sentence, and exits", async () => {
    const state = scratchFolder();
    const fill = 'cat /dev/zero > "$STATE/filler" 2> /dev/null';

    expect(await serveOn(smallDisk(state), state, fill)).toMatchObject({
      exitCode: 2,
      all: `assay: The disk that holds ${state} is full, so free some space and start again.`,
    });
  });

  test("a server whose disk fills says so, and goes on once there is room", async () => {
    const state = scratchFolder();
    const server = await whenServing(serveOn(smallDisk(state), state, 'echo "pid $$"'));
    await server.printed(/Still serving/);
    const api = apiClient(`${server.url}/v1/workspaces/getting-started`, server.adminToken);
    expect(await health(server)).toEqual([200, "ok"]);
    const admin = await adminAt({ ...api, slug: "getting-started" });
    await api.post("/projects", { slug: "shop" });
    const runner = api.as((await api.post("/tokens", { kind: "runner" })).token);
    const { id } = await api.post("/requirements", ask("shop", "wishlists"));
    await api.post(`/requirements/${id}/approve`);
    const agent = await overHttp(runner);

    // The disk is mounted for that process alone.
    const filler = join(`/proc/${/pid (\d+)/.exec(server.output())[1]}/root`, state, "filler");
    expect(() => writeFileSync(filler, Buffer.alloc(40 * 2 ** 20))).toThrow("ENOSPC");
    expect(await health(server)).toEqual([503, "storage_full"]);
    expect(await api.send("POST", "/members", { name: "Lost" })).toMatchObject({
      status: 503,
      body: { detail: "Storage is full, so nothing new can be recorded." },
    });
    const { words } = await admin.submit("/members", "add", { name: "Lost" });
    expect(words).toContain("Storage is full");
    expect((await agent.call("claim", { project: "shop" })).text).toContain("Storage is full");
    expect(await health(server)).toEqual([503, "storage_full"]);
    const doctor = await assay(["doctor"], { api, all: true });
    expect(doctor.all).toMatch(/Storage is full.*free some of the disk/);
    expect(doctor.exitCode).not.toBe(0);

    rmSync(filler);
    expect(await health(server)).toEqual([200, "ok"]);
    await api.post("/members", { name: "Kept" });
  });

  test("state that turns read-only shows in /healthz, and stops the next start", async () => {
    const state = scratchFolder();
    onTestFinished(() => execa("chmod", ["-R", "u+w", state]));
    const server = await whenServing(serveOn([], state));
    await server.printed(/Still serving/);

    await execa("chmod", ["-R", "a-w", join(state, "data")]);
    expect(await health(server)).toEqual([503, "storage_read_only"]);
    await server.end();

    const refused = {
      exitCode: 2,
      all: `assay: ${state} is read-only, so make it and all in it writable, or use another --state.`,
    };
    expect(await serveOn([], state)).toMatchObject(refused);
    await execa("chmod", ["-R", "u+w", state]);
    expect(await serveOn(["--ro-bind", state, state], state)).toMatchObject(refused);
  });
});
