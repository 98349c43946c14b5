import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { pytest } from "../../cli/proof/tools/pytest/pytest.ts";

const scratch = mkdtempSync(join(tmpdir(), "assay-test-"));
const venv = join(scratch, "venv");
const pip = (...args) => execFileSync(join(venv, "bin/pip"), ["-q", ...args], { stdio: "pipe" });
const timeoutMs = 60_000;

beforeAll(() => {
  execFileSync("python3", ["-m", "venv", venv]);
  const packages = "pytest pytest-cov pytest-xdist setuptools>=70 hatchling editables";
  pip("install", "--no-compile", ...packages.split(" "));
});
afterAll(() => rmSync(scratch, { recursive: true }));

function folderOf(files) {
  const folder = mkdtempSync(join(scratch, "project-"));
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), text);
  }
  return folder;
}

async function open(copied, checkout = folderOf(copied), env = { VIRTUAL_ENV: venv }) {
  execFileSync("git", ["init", "-q", checkout]);
  const session = await pytest.open({
    checkout,
    root: folderOf(copied),
    folder: "",
    cache: scratch,
    env: { PATH: process.env.PATH, ...env },
    wired: [{ path: "shop.py" }],
    signal: new AbortController().signal,
  });
  onTestFinished(() => session.close());
  return (request) => session.run({ select: "all", timeoutMs, ...request });
}

const byName = (run, field) =>
  Object.fromEntries(run.tests.map((each) => [each.name, each[field]]));

const shop = {
  "pytest.ini": "[pytest]\naddopts = -n 2 --cov=shop --cov-fail-under=100 -x -m 'not slow'\n",
  "shop.py": `import functools, os
RATE = 3 if __assay_on__(1) else 2
def double(n): return 0 if __assay_on__(2) else n * RATE
def child(): return __assay_on__(3)
def shared(): return __assay_on__(4)
@functools.cache
def cached(): return __assay_on__(5)
def ends():
    while __assay_on__(6): pass
    if __assay_on__(7): os._exit(3)
`,
  "test_shop.py": `import pytest, shop, subprocess, sys
@pytest.fixture(scope="module")
def value(): return shop.shared()
def test_wrong(): assert shop.RATE == 5
def test_double(): assert shop.double(2) == 4
def test_child():
    subprocess.run([sys.executable, "-c", "import shop; assert not shop.child()"], env={}, check=True)
@pytest.mark.parametrize("n", [1, 2])
def test_shared(value, n): assert not value and not shop.cached()
def test_ends(): shop.ends()
@pytest.mark.slow
def test_slow(): pass
@pytest.mark.skip
def test_skipped(): pass
`,
  "test_unloaded.py": "import absent\n",
};

test("one run tells what each test reaches, through fixtures, caches and subprocesses", async () => {
  const run = await (await open(shop))();
  expect(byName(run, "reached")).toEqual({
    test_wrong: [],
    test_double: [2],
    test_child: [1, 3],
    "test_shared[1]": [4, 5],
    "test_shared[2]": [4, 5],
    test_ends: [6, 7],
    test_skipped: [],
  });
  expect(byName(run, "status")).toMatchObject({ test_wrong: "failed", test_skipped: "skipped" });
  expect(run.reachedOnLoad).toEqual({ "test_shop.py": [1] });
  expect(run.unloaded).toEqual([
    { file: "test_unloaded.py", message: expect.stringContaining("absent") },
  ]);
});

test("a break fails the first test that notices it, wherever it is reached", async () => {
  const run = await open(shop);
  const [wrong, ...tests] = (await run()).tests;
  const select = { tests };
  const broken = await Promise.all([1, 2, 3, 4, 5, 7, 99].map((broken) => run({ select, broken })));
  expect(broken.map((each) => `${each.tests.at(-1).name} ${each.tests.at(-1).status}`)).toEqual([
    "test_double failed",
    "test_double failed",
    "test_child failed",
    "test_shared[1] failed",
    "test_shared[1] failed",
    "test_ends errored",
    "test_skipped skipped",
  ]);
  expect((await run({ select, broken: 6, timeoutMs: 500 })).timedOut).toBe(true);
  expect((await run({ select: { tests: [wrong] } })).tests[0].message).toContain("assert 2 == 5");
});

test.each([
  [
    "starts a thread",
    "import threading, time\nthreading.Thread(target=time.sleep, args=[99], daemon=True).start()",
    "",
  ],
  ["is a plugin", "", "addopts = -p shop"],
])("a project that %s is not forked, and its breaks still take", async (_, conftest, option) => {
  const run = await open({
    "pytest.ini": `[pytest]\n${option}`,
    "conftest.py": conftest,
    "shop.py": "BROKEN = __assay_on__(1)",
    "test_shop.py": "import shop\ndef test_shop(): assert not shop.BROKEN",
  });
  expect(byName(await run(), "status")).toEqual({ test_shop: "passed" });
  expect(byName(await run({ broken: 1 }), "status")).toEqual({ test_shop: "failed" });
});

test("test files that must run in order still pass, though files are shared between cores", async () => {
  const run = await open({
    "state.py": "steps = []",
    "test_a.py": "import state, time\ndef test_a(): time.sleep(0.3); state.steps.append(1)",
    "test_b.py": "def test_b(): pass\ndef test_c(): pass",
    "test_d.py": "import state\ndef test_d(): assert state.steps",
  });
  expect((await run()).tests.map(({ status }) => status)).toEqual(Array(4).fill("passed"));
});

const setuptools = '[tool.setuptools]\npackage-dir = {shop = "lib/shop"}\npackages = ["shop"]';
const hatch = (exact) => `[build-system]\nrequires = []\nbuild-backend = "hatchling.build"
[tool.hatch.build.targets.wheel]\npackages = ["lib/shop"]\ndev-mode-exact = ${exact}`;

test.each([
  ["a path file", "lib", hatch(false), ["-e"]],
  ["a redirecting finder", "lib", hatch(true), ["-e"]],
  ["setuptools' finder", "lib", setuptools, ["-e"]],
  ["a tree of links", "lib", setuptools, ["--config-settings=editable_mode=strict", "-e"]],
  ["a plain copy", "src", "", []],
])("an install by %s leads to the copy's code", async (_, source, settings, options) => {
  const files = (place) => ({
    ".gitignore": "_version.py\n",
    "pyproject.toml": `[project]\nname = "shop"\nversion = "1"\n${settings}`,
    [`${source}/shop/__init__.py`]: "from . import _version",
    [`${source}/shop/till.py`]: `PLACE = "${place}"`,
    "tests/test_shop.py": `import subprocess, sys
CHECK = "import shop.till; assert shop.till.PLACE == 'copy'"
def test_here(): exec(CHECK)
def test_child(): subprocess.run([sys.executable, "-c", CHECK], check=True)`,
  });
  const checkout = folderOf({ ...files("checkout"), [`${source}/shop/_version.py`]: "" });
  pip("install", "--no-build-isolation", ...options, checkout);
  onTestFinished(() => pip("uninstall", "-y", "shop"));

  const run = await open(files("copy"), checkout);
  expect(byName(await run(), "status")).toEqual({ test_here: "passed", test_child: "passed" });
});

test("a conftest that cannot load is named, and a bad option is a fault", async () => {
  const unloaded = await (await open({ "conftest.py": "import absent" }))();
  expect(unloaded.unloaded).toMatchObject([{ file: "conftest.py" }]);
  const faulty = await (await open({ "pytest.ini": "[pytest]\naddopts = --absent" }))();
  expect(faulty.fault).toContain("--absent");
});

test("without pytest, it gives the command to try", async () => {
  const checkout = folderOf({ "pytest.ini": "" });
  execFileSync("python3", ["-m", "venv", "--without-pip", join(checkout, ".venv")]);
  await expect(open({}, checkout, { PATH: "" })).rejects.toThrow(
    ".venv/bin/python -m pip install pytest",
  );
});
