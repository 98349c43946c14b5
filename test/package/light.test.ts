import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { scratchFolder } from "../support/cli.ts";
import { overStandardInput } from "../support/mcp.ts";
import { copyOfCheckout, packed, repositoryWithConflict, run } from "./outside.ts";

const limitKb = 60_000_000 / 1024;
const light = ["--omit=optional", "--no-audit", "--no-fund", "--prefer-offline"];

/** Gives the folder that holds all that was installed, and Assay's command in it. */
async function fromTarball() {
  const home = scratchFolder();
  writeFileSync(join(home, "package.json"), "{}");
  await run(home, "npm", ["install", ...light, await packed()]);
  return [home, join(home, "node_modules/.bin/assay")];
}

async function inClone() {
  const { folder } = await copyOfCheckout();
  await run(folder, "npm", ["ci", "--omit=dev", ...light]);
  return [join(folder, "node_modules"), join(folder, "cli/platform/launch/assay.cjs")];
}

test.each([
  ["from a tarball", fromTarball],
  ["in a clone", inClone],
])(
  "a light install %s is under 60 MB, works with no server, and says what a server needs",
  async (_, install) => {
    const [folder, command] = await install();
    const { stdout: size } = await run(folder, "du", ["-sk", "."]);
    expect(Number.parseInt(size, 10)).toBeLessThan(limitKb);

    const work = repositoryWithConflict();
    const assay = (...args) => run(work, process.execPath, [command, ...args], { reject: false });
    expect(await assay("review")).toMatchObject({
      exitCode: 1,
      stdout: expect.stringContaining("cart.js:1"),
    });
    writeFileSync(join(work, "junit.xml"), '<testsuite><testcase name="adds"/></testsuite>');
    const inspected = await assay("report", "inspect", "junit.xml", "--json");
    expect(JSON.parse(inspected.stdout).tests).toMatchObject([{ name: "adds", status: "passed" }]);

    const { names, call } = await overStandardInput(work, {}, undefined, command);
    expect(await names()).toEqual(["review", "prove"]);
    expect((await call("review", { commits: "HEAD" })).text).toContain("cart.js:1");

    for (const verb of ["serve", "demo", "deploy"]) {
      expect(await assay(verb)).toMatchObject({
        exitCode: 2,
        stderr: expect.stringMatching(/left out: .*miniflare.*npm install --include=optional/),
      });
    }
  },
  600_000,
);
