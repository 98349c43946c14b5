import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, test } from "vitest";
import { root } from "../../cli/platform/launch/build.js";
import { whenServing } from "../cli/operations/serving.ts";
import { scratchFolder } from "../support/cli.ts";
import { joinedBy } from "../workers/console/visitor.ts";
import { copyOfCheckout, packed, repositoryWithConflict, run } from "./outside.ts";

const installMs = 600_000;

const { stdout: nodeVersion } = await run(root, "node", ["--version"]);

const gitUrl = async () => `git+${pathToFileURL((await copyOfCheckout()).folder)}`;

test.each([
  ["npm pack", packed],
  ["a git URL", gitUrl],
])(
  `installed from %s on Node ${nodeVersion}, it serves, reviews and builds for deploying`,
  async (_, source) => {
    const home = scratchFolder();
    writeFileSync(join(home, "package.json"), "{}");
    await run(home, "npm", [
      "install",
      "--no-audit",
      "--no-fund",
      "--prefer-offline",
      await source(),
    ]);
    const assay = (cwd, ...args) =>
      run(cwd, join(home, "node_modules/.bin/assay"), args, { reject: false });

    const review = await assay(repositoryWithConflict(), "review", "HEAD~1..HEAD");
    expect(review).toMatchObject({ exitCode: 1, stdout: expect.stringContaining("cart.js:1") });

    const server = await whenServing(assay(home, "serve", "--port", "0"));
    const [link] = await server.printed(/http\S+\/join\/\w+/);
    expect((await (await joinedBy(link)).get("/w/getting-started")).text).toContain(
      "<h1>Overview</h1>",
    );

    await server.end("SIGKILL");
    const answers = () =>
      fetch(`${server.url}/healthz`).then(
        () => true,
        () => false,
      );
    await expect.poll(answers).toBe(false);

    const rehearsal = await assay(home, "deploy", "--dry-run");
    expect(rehearsal).toMatchObject({
      exitCode: 0,
      stdout: expect.stringContaining("compiled-wasm"),
    });
  },
  installMs,
);
