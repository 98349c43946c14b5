import { execFileSync } from "node:child_process";
import * as fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, describe, expect, onTestFinished, test } from "vitest";
import { nodeTools } from "../../cli/proof/tools/node/tools.ts";

const scratch = fs.mkdtempSync(join(tmpdir(), "assay-test-"));
afterAll(() => fs.rmSync(scratch, { recursive: true }));

function folderOf(files) {
  const folder = fs.mkdtempSync(join(scratch, "project-"));
  for (const [path, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(folder, path)), { recursive: true });
    fs.writeFileSync(join(folder, path), typeof text === "string" ? text : JSON.stringify(text));
  }
  return folder;
}

/** The node_modules of these packages, installed once for each checkout of Assay. */
function installed(packages) {
  const folder = join(import.meta.dirname, "../../.build/peers", packages.replaceAll(/\W/g, "-"));
  if (!fs.existsSync(join(folder, "node_modules/.package-lock.json"))) {
    fs.mkdirSync(folder, { recursive: true });
    execFileSync("npm", ["install", "--silent", "--prefix", folder, ...packages.split(" ")]);
  }
  return join(folder, "node_modules");
}

async function open(files, packages, prepare = (_checkout) => {}) {
  const checkout = folderOf(files);
  execFileSync("git", ["init", "-q", checkout]);
  fs.mkdirSync(join(checkout, "node_modules"));
  for (const name of packages ? fs.readdirSync(installed(packages)) : []) {
    fs.symlinkSync(join(installed(packages), name), join(checkout, "node_modules", name));
  }
  prepare(checkout);
  const before = fs.readdirSync(join(checkout, "node_modules"));

  const tool = nodeTools.find((each) => each.tests(checkout, ""));
  const root = folderOf(files);
  const env = { PATH: process.env.PATH };
  const { signal } = new AbortController();
  const site = { checkout, root, folder: "", cache: scratch, env, wired: [], signal };
  const session = await tool.open(site);
  onTestFinished(async () => {
    await session.close();
    expect(fs.readdirSync(join(checkout, "node_modules"))).toEqual(before);
  });
  const run = (request) => session.run({ select: "all", timeoutMs: 60_000, ...request });
  return { run, root, tool, site, session };
}

const byName = (run, field) =>
  Object.fromEntries(run.tests.map((each) => [each.name, each[field]]));
const failed = (run) =>
  run.tests.filter((each) => each.status === "failed").map((each) => each.name);

const shop = `const on = (id) => __assayOn(id);
const rate = on(1) ? 3 : 2;
let remembered;
exports.double = (n) => (on(2) ? 0 : n * rate);
exports.child = () => on(3);
exports.cached = () => (remembered ??= on(4) ? "wrong" : "right");
exports.ends = () => { while (on(5)); if (on(6)) for (;;); };
exports.idle = () => on(7);
exports.once = () => on(8);
`;

const shopTests = (head) => `${head}
const assert = require("assert");
const shop = require("../shop.cjs");
describe("shop", () => {
  it("doubles", () => assert.equal(shop.double(2), 4));
  it("starts a child", () => {
    const code = "process.exitCode = Number(require('./shop.cjs').child())";
    require("child_process").execFileSync(process.execPath, ["-e", code], { env: {} });
  });
  it("remembers", () => assert.equal(shop.cached(), "right"));
  it("ends", () => shop.ends());
  it("idles", () => { shop.idle(); });
  it.skip("waits", () => {});
  it("has the script's setting", () => assert.equal(process.env.SHOP, "open"));
  let runs = 0;
  it("passes once", () => { shop.once(); assert.equal(++runs, 1); });
  it("is wrong", () => assert.equal(1, 2));
});
`;

const vitest = "vitest run --globals --coverage --retry 2 checks";
const tools = [
  ["vitest@1.6.1", vitest],
  ["vitest@2.1.9", vitest],
  ["vitest@3.2.4", vitest],
  ["vitest@4.0.16", vitest],
  ["vitest@5.1.2", vitest],
  ["jest@26.6.3", "jest --coverage --env node checks"],
  ["jest@29.7.0", "jest --coverage checks"],
  ["jest@30.5.2", "jest --coverage checks"],
  ["mocha@9.1.3", "mocha --check-leaks --bail --expose-gc checks"],
  ["mocha@12.0.3", "mocha --parallel --retries 2 checks"],
  ["", "node --test --test-reporter spec 'checks/*.js'"],
];

test.each(tools)("%s notices what the tests notice, under `%s`", async (packages, script) => {
  const head = packages ? "" : 'const { describe, it } = require("node:test");';
  const { run } = await open(
    {
      "package.json": { scripts: { test: "npm run unit", unit: `SHOP=open ${script}` } },
      "shop.cjs": shop,
      "checks/a.test.js": `${head}\nit("stands alone", () => {});`,
      "checks/shop.test.js": shopTests(head),
      "hidden.test.js": `${head}\nit("is left out by the script", () => {});`,
    },
    packages,
  );

  const first = await run();
  expect(first).toMatchObject({ fault: null, unloaded: [], timedOut: false });
  expect(byName(first, "status")).toEqual({
    "stands alone": "passed",
    doubles: "passed",
    "starts a child": "passed",
    remembers: "passed",
    ends: "passed",
    idles: "passed",
    waits: "skipped",
    "has the script's setting": "passed",
    "passes once": "passed",
    "is wrong": "failed",
  });
  expect(byName(first, "line").doubles).toBe(5);
  expect(byName(first, "cause")["is wrong"]).toBe("assertion");
  expect(byName(first, "reached")).toMatchObject({ doubles: [2], "starts a child": [1, 3] });
  expect(first.reachedOnLoad["checks/shop.test.js"]).toEqual([1]);

  const attempt = (broken, name, timeoutMs = 60_000) =>
    run({ broken, timeoutMs, select: { tests: first.tests.filter((each) => each.name === name) } });
  const noticed = async (broken, name) => {
    const result = await attempt(broken, name);
    expect(result).toMatchObject({ fault: null, unloaded: [], timedOut: false });
    expect(result.tests.map((each) => each.name)).toEqual([name]);
    return failed(result).length > 0;
  };
  expect(await noticed(2, "doubles")).toBe(true);
  expect(await noticed(7, "idles")).toBe(false);
  expect(await noticed(1, "doubles")).toBe(true);
  expect(await noticed(7, "doubles")).toBe(false);
  expect(await noticed(3, "starts a child")).toBe(true);
  expect(await noticed(7, "remembers")).toBe(false);
  expect(await noticed(4, "remembers")).toBe(true);
  expect(await noticed(8, "passes once")).toBe(false);
  expect(await noticed(8, "passes once")).toBe(false);
  expect(await attempt(5, "ends")).toMatchObject({ timedOut: true });
  expect(await attempt(6, "ends", 500)).toMatchObject({ timedOut: true });
  expect(await noticed(2, "doubles")).toBe(true);
});

describe.each([
  ["vitest@1.6.1", "vitest --globals"],
  ["vitest@3.2.4", "vitest --globals"],
  ["vitest@5.1.2", "vitest --globals"],
  ["jest@30.5.2", "jest"],
])("%s", (packages, script) => {
  const manifest = { scripts: { test: script } };

  test("goes on to another copy in the same process, with nothing of the first", async () => {
    const files = (value) => ({
      "package.json": manifest,
      "value.cjs": `module.exports = ${value};`,
      "a.test.js": 'it("tells", () => { throw new Error(String(require("./value.cjs"))); });',
    });
    const { run, tool, site, session } = await open(files(1), packages);
    expect(byName(await run(), "message").tells).toBe("1");
    await session.close();

    const next = await tool.open({ ...site, root: folderOf(files(2)) });
    onTestFinished(() => next.close());
    expect(byName(await next.run({ select: "all", timeoutMs: 60_000 }), "message").tells).toBe("2");
  });

  test("lets the project stop what its global setup started", async () => {
    const note = (word) => `() => require("node:fs").appendFileSync("log", "${word} ")`;
    const { run, root, session } = await open(
      {
        "package.json": {
          ...manifest,
          jest: { globalSetup: "./up.cjs", globalTeardown: "./down.cjs" },
        },
        "vitest.config.mjs": 'export default { test: { globalSetup: "./both.mjs" } };',
        "up.cjs": `module.exports = ${note("up")};`,
        "down.cjs": `module.exports = ${note("down")};`,
        "both.mjs":
          'export { default as setup } from "./up.cjs"; export { default as teardown } from "./down.cjs";',
        "a.test.js": 'it("runs", () => {});',
      },
      packages,
    );
    expect(byName(await run(), "status")).toEqual({ runs: "passed" });
    await session.close();
    expect(fs.readFileSync(join(root, "log"), "utf8")).toBe("up down ");
  });

  test("compares snapshots on every run, and writes none", async () => {
    const { run, root } = await open(
      {
        "package.json": manifest,
        "shop.cjs": shop,
        "a.test.js": `const shop = require("./shop.cjs");
          it("kept", () => { shop.idle(); expect(shop.double(2)).toMatchSnapshot(); });
          it("other", () => { expect(1).toMatchSnapshot(); });`,
        "b.test.js": 'it("new", () => { expect(1).toMatchSnapshot(); });',
        "c.test.js": "throw new Error('no such thing');",
        "__snapshots__/a.test.js.snap": [
          "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing",
          "exports[`kept 1`] = `4`;",
          "exports[`other 1`] = `1`;",
        ].join("\n"),
      },
      packages,
    );
    const first = await run();
    expect(byName(first, "status")).toEqual({ kept: "passed", other: "passed", new: "failed" });
    expect(first.unloaded).toEqual([
      { file: "c.test.js", message: expect.stringContaining("no such thing") },
    ]);

    const select = { tests: first.tests.filter((each) => each.name === "kept") };
    for (const [broken, names] of [
      [7, []],
      [2, ["kept"]],
      [7, []],
    ]) {
      expect(failed(await run({ select, broken }))).toEqual(names);
    }
    expect(fs.readdirSync(join(root, "__snapshots__"))).toEqual(["a.test.js.snap"]);
  });

  test("leads a workspace's package to the copy, and keeps one file's globals from the next", async () => {
    const leaks = `it("is first", () => { expect(globalThis.seen).toBe(undefined); globalThis.seen = 1; });`;
    const { run } = await open(
      {
        "package.json": manifest,
        "shop/package.json": { name: "shop", main: "shop.cjs" },
        "shop/shop.cjs": shop,
        "a.test.js": `${leaks} it("doubles", () => expect(require("shop").double(2)).toBe(4));`,
        "b.test.js": leaks,
      },
      packages,
      (checkout) => {
        fs.writeFileSync(join(checkout, "shop/shop.cjs"), "throw new Error('the checkout');");
        fs.symlinkSync("../shop", join(checkout, "node_modules/shop"));
      },
    );
    const first = await run();
    expect(first.tests.map((each) => each.status)).toEqual(["passed", "passed", "passed"]);
    expect(byName(first, "reached").doubles).toEqual([1, 2]);
  });
});

const typed = {
  "sum.ts": "export const sum = (a: number, b: number) => (__assayOn(1) ? 0 : a + b);",
  "sum.test.ts": 'import { sum } from "./sum";\nit("adds", () => expect(sum(1, 2)).toBe(3));',
  "other.test.ts": 'it("is unrelated", () => {});',
};

test.each([
  [
    "jest@30.5.2 ts-jest@29.4.16 typescript@5.9.3",
    {
      "package.json": {
        jest: { projects: ["a", "b"].map((displayName) => ({ displayName, preset: "ts-jest" })) },
      },
      "tsconfig.json": { compilerOptions: { strict: true } },
    },
  ],
  ...["vitest@3.2.4", "vitest@5.1.2"].map((packages) => [
    packages,
    {
      "package.json": {},
      "vitest.config.mjs": `export default { test: { projects: ["a", "b"].map((name) => ({ test: { name, globals: true } })) } };`,
    },
  ]),
])("%s runs related TypeScript tests in each project", async (packages, files) => {
  const { run } = await open({ ...typed, ...files }, packages);
  const first = await run({ select: { relatedTo: ["sum.ts"] } });
  const adds = { name: "adds", status: "passed", reached: [1], line: 2 };
  expect(first).toMatchObject({ fault: null, unloaded: [], tests: [adds, adds] });
  expect(failed(await run({ select: { tests: first.tests.slice(1) }, broken: 1 }))).toEqual([
    "adds",
  ]);
});

test.each(["jest@26.6.3", "jest@30.5.2"])(
  "under %s the switch is not read from the global object, and works in a mock's factory",
  async (packages) => {
    const body = `jest.mock("fs", () => ({ size: __assayOn(1) ? 0 : 3 }));
      delete globalThis.__assayOn;
      it("mocks", () => expect(require("fs").size).toBe(3));`;
    const manifest = { scripts: { test: "jest --env node" } };
    const { run } = await open({ "package.json": manifest, "a.test.js": body }, packages);
    const { tests, unloaded } = await run();
    expect({ tests, unloaded }).toMatchObject({ tests: [{ status: "passed" }], unloaded: [] });
    expect(failed(await run({ select: { tests }, broken: 1, fresh: true }))).toEqual(["mocks"]);
  },
);

test("a script that runs its tool twice has the tests of both runs", async () => {
  const body = 'require("node:test")("runs", () => {});';
  const { run } = await open({
    "package.json": {
      scripts: {
        test: "tsc && run-s test:*",
        "test:a": "node --test a.js 2>&1",
        "test:b": "node --test a.js b.js",
      },
    },
    "a.js": body,
    "b.js": body,
    "c.js": body,
  });
  expect((await run()).tests.map((each) => each.file)).toEqual(["a.js", "b.js"]);
});

test("a tool that is not installed is named, with the command to try", async () => {
  const opening = open({ "package.json": { scripts: { test: "jest" } } }, "");
  await expect(opening).rejects.toThrow(/Jest is not installed.*npx jest/);
});
