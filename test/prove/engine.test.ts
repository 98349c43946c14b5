import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { assay, scratchFolder } from "../support/cli.ts";
import { createRepository } from "../support/git.ts";

const manifest = JSON.stringify({ type: "module", scripts: { test: "node --test" } });
const suiteOf = (...tests) =>
  `import assert from "node:assert";\nimport { test } from "node:test";\nimport { price } from "../price.js";\n\n${tests.join("\n\n")}\n`;
const one = (name, body, call = "test") => `${call}("${name}", () => {\n  ${body}\n});`;
const codeOf = (...lines) =>
  `export function price(count) {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`;

const single = one("one costs ten", "assert.equal(price(1), 10);");
const bulk = one("twenty cost two hundred", "assert.equal(price(20), 200);");
const start = {
  "package.json": manifest,
  "price.js": codeOf("return count * 10;"),
  "test/price.test.js": suiteOf(single, bulk),
};
const discounted = codeOf("if (count > 10) return count * 9;", "return count * 10;");

function changed(after, before = start) {
  const repository = createRepository();
  repository.commit("Start", before);
  repository.git("checkout", "--quiet", "-b", "work");
  repository.commit("Change", after);
  return repository;
}

async function prove({ folder }, args = [], env = {}) {
  const ran = await assay(["prove", "--repo", folder, "--format", "json", ...args], {
    env: { XDG_CACHE_HOME: scratchFolder(), ...env },
  });
  expect(ran.stdout, ran.stderr).not.toBe("");
  const proof = JSON.parse(ran.stdout);
  const found = proof.findings.map(({ kind, path, line }) => `${kind} ${path}:${line}`);
  return { ...proof, found, exitCode: ran.exitCode };
}

const boundary = "unnoticed_break price.js:2";
const untested = "untested_line price.js:2";
const edges = one(
  "ten is the last at full price",
  "assert.deepEqual([10, 11].map(price), [100, 99]);",
);

test.each([
  ["a failing test", [single, bulk], ["failing_test test/price.test.js:9"]],
  ["a deleted test", [single, edges], ["lost_test test/price.test.js:9"]],
  [
    "a skipped test",
    [single, bulk.replace("test(", "test.skip("), edges],
    ["lost_test test/price.test.js:9"],
  ],
  [
    "a rewritten expectation",
    [single, bulk.replace("200", "180")],
    ["changed_expectation test/price.test.js:9", boundary],
  ],
  [
    "a test that is renamed as it is rewritten",
    [single, one("bulk is cheaper", "assert.equal(price(20), 180);"), edges],
    ["changed_expectation test/price.test.js:9"],
  ],
  [
    "a test that is put in a comment",
    [single, edges, "/*", bulk, "*/"],
    ["lost_test test/price.test.js:9"],
  ],
  [
    "a test that is put in a string",
    [single, edges, "`", bulk, "`;"],
    ["lost_test test/price.test.js:9"],
  ],
  ["an untested branch", [single], ["lost_test test/price.test.js:9", untested]],
])("it names %s", async (_, tests, expected) => {
  const change = { "price.js": discounted, "test/price.test.js": suiteOf(...tests) };
  expect(await prove(changed(change))).toMatchObject({ found: expected, exitCode: 1 });
});

const small = { ...start, "test/price.test.js": suiteOf(single) };

test("a new test that asserts nothing is idle, and one that notices a break is not", async () => {
  const tests = suiteOf(single, edges, one("takes many", "price(50);"));
  const proof = await prove(
    changed({ "price.js": discounted, "test/price.test.js": tests }, small),
  );
  expect(proof.found).toEqual(["idle_test test/price.test.js:13"]);
  expect(proof.proved.newTests).toMatchObject([{ test: expect.stringContaining("ten is the") }]);
});

test("calling a method that the base lacks, with no assertion, proves nothing", async () => {
  const { found, proved } = await prove(
    changed({
      "price.js": `${start["price.js"]}price.half = (count) => price(count) / 2;\n`,
      "test/price.test.js": suiteOf(single, bulk, one("halves", "price.half(2);")),
    }),
  );
  expect(found).toContain("idle_test test/price.test.js:13");
  expect(proved.newTests).toEqual([]);
});

test.each([
  [
    "only checks its own mock",
    'const api = { half: price.half }; mock.method(api, "half", () => 5); assert.equal(api.half(1), 5);',
  ],
  [
    "compares a value with itself",
    "const expected = price.half(1); assert.equal(price.half(1), expected);",
  ],
])("a new test that %s is idle", async (_, body) => {
  const { found } = await prove(
    changed({
      "price.js": `${start["price.js"]}price.half = (count) => [price(count) / 2].at(0).valueOf();\n`,
      "test/price.test.js": suiteOf(single, bulk, one("halves", body)).replace(
        "{ test }",
        "{ mock, test }",
      ),
    }),
  );
  expect(found).toContain("idle_test test/price.test.js:13");
});

test("after an edit, the test files that ran the line run again, and the others do not", async () => {
  const log = join(scratchFolder(), "log");
  const logging = (name, body) =>
    `import fs from "node:fs";\n${suiteOf(one(name, `fs.appendFileSync(${JSON.stringify(log)}, "${name} "); ${body}`))}`;
  const atRate = (rate) =>
    codeOf("if (count > 10) {", `  return count * ${rate};`, "}", "return count * 10;");
  const before = {
    ...start,
    "price.js": atRate(10),
    "test/price.test.js": logging("single", "assert.equal(price(1), 10);"),
    "test/bulk.test.js": logging("bulk", "assert.ok(price(20) > 100);"),
  };
  const repository = changed({ "price.js": atRate(9) }, before);
  const env = { XDG_CACHE_HOME: scratchFolder() };
  const after = async (rate) => {
    writeFileSync(join(repository.folder, "price.js"), atRate(rate));
    writeFileSync(log, "");
    return { ...(await prove(repository, [], env)), ran: readFileSync(log, "utf8") };
  };

  const first = await after(9);
  expect(first.ran).toContain("single");
  const second = await after(8);
  expect(second.ran).not.toContain("single");
  expect(second).toMatchObject({
    found: first.found,
    proved: { testsPassed: 2, testsRemembered: 1 },
  });
  expect((await after(1)).found).toEqual(["failing_test test/bulk.test.js:6"]);
});

test("an old test that loses its assertions is idle", async () => {
  const tests = suiteOf(single, one("twenty cost two hundred", "price(20);"));
  const { found } = await prove(changed({ "test/price.test.js": tests }));
  expect(found).toEqual(["idle_test test/price.test.js:9"]);
});

test("a test that is renamed or moved is not lost", async () => {
  const change = {
    "test/price.test.js": suiteOf(single.replace("one costs ten", "a single one")),
    "test/bulk.test.js": suiteOf(bulk),
  };
  expect(await prove(changed(change))).toMatchObject({ found: [], exitCode: 0 });
});

test("a test that the configuration leaves out is lost", async () => {
  const before = { ...small, "test/bulk.test.js": suiteOf(bulk) };
  const change = { "package.json": manifest.replace("--test", "--test test/price.test.js") };
  expect((await prove(changed(change, before))).found).toEqual(["lost_test test/bulk.test.js:5"]);
});

test("a test that fails once is flaky, and is not blamed", async () => {
  const mark = JSON.stringify(join(scratchFolder(), "ran"));
  const flaky = `import fs from "node:fs";\n${suiteOf(
    one("wavers", `if (!fs.existsSync(${mark})) { fs.writeFileSync(${mark}, ""); assert.fail(); }`),
  )}`;
  const change = { "price.js": discounted, "test/edges.test.js": suiteOf(edges) };
  const proof = await prove(changed(change, { ...small, "test/flaky.test.js": flaky }));
  expect(proof).toMatchObject({ found: [], flaky: [{ path: "test/flaky.test.js" }] });
});

test("uncommitted and untracked work is proved, remembered, and left as it was", async () => {
  const repository = changed({ "README.md": "Shop\n" }, small);
  const write = (path, text) => writeFileSync(join(repository.folder, path), text);
  write("price.js", discounted);
  write("test/edges.test.js", suiteOf(edges));
  const state = () => ["status", "count-objects"].map((verb) => repository.git(verb));
  const before = state();
  const env = { XDG_CACHE_HOME: scratchFolder() };

  const first = await prove(repository, [], env);
  expect(first).toMatchObject({ exitCode: 0, head: null, proved: { remembered: 0 } });
  expect(first.proved.breaksNoticed).toBeGreaterThan(0);
  expect((await prove(repository, [], env)).proved.remembered).toBe(first.proved.breaksNoticed);
  expect(state()).toEqual(before);

  write("test/edges.test.js", suiteOf(one("bulk", "assert.equal(price(20), 180);")));
  expect((await prove(repository, [], env)).found).toEqual([boundary]);
});

test.each([
  ["its exit code", "node --test"],
  ["JUnit", 'node --test --test-reporter=junit --test-reporter-destination="$ASSAY_JUNIT"'],
])("any command is judged by %s", async (_, command) => {
  const tests = suiteOf(single, bulk.replace("200", "180"));
  const change = { "price.js": discounted, "test/price.test.js": tests };
  const { findings } = await prove(changed(change), ["main..work", "--test", command]);
  expect(findings).toMatchObject([
    { kind: "changed_expectation", path: "test/price.test.js" },
    { kind: "unnoticed_break", diff: { after: "if (count >= 10) return count * 9;" } },
  ]);
});

test("a file that no test loads is untested, where the tests do load the copy", async () => {
  const { found } = await prove(changed({ "other.js": discounted }));
  expect(found).toEqual(["untested_line other.js:2"]);
});

test.each([
  ["no tool is found", { "price.rb": "1\n" }, [], "--test"],
  [
    "the command is missing",
    { "price.js": discounted },
    ["--test", "no-such-tool"],
    "no-such-tool",
  ],
  ["the tests never load the copy", { "price.js": discounted }, ["--test", "true"], "wrecked"],
])("nothing reads as proved when %s", async (_, change, args, said) => {
  const proof = await prove(changed(change), args);
  expect(proof).toMatchObject({ exitCode: 2, found: [], faults: [expect.stringContaining(said)] });
});

test("a checked-out submodule is reused, though its remote is gone", async () => {
  const library = createRepository();
  library.commit("Start", { "rate.cjs": "module.exports = 9;\n" });
  const repository = changed({ "price.js": discounted, "test/e.test.js": suiteOf(edges) }, small);
  repository.git("-c", "protocol.file.allow=always", "submodule", "add", library.folder, "lib");
  repository.git("config", "--file", ".gitmodules", "submodule.lib.url", "./gone");
  const proof = await prove(repository, ["--test", "test -f lib/rate.cjs && node --test"]);
  expect(proof).toMatchObject({ exitCode: 0, proved: { testsPassed: 1 } });
});

test.each(["SIGINT", "SIGKILL"])("after %s no copy is left", async (signal) => {
  const [TMPDIR, mark] = [scratchFolder(), join(scratchFolder(), "started")];
  const { folder } = changed({ "price.js": discounted });
  const running = assay(["prove", "--repo", folder, "--test", `touch ${mark}; sleep 100`], {
    env: { TMPDIR, XDG_CACHE_HOME: scratchFolder() },
  });
  await expect.poll(() => existsSync(mark)).toBe(true);
  running.kill(signal);
  await running;
  await expect
    .poll(() => readdirSync(TMPDIR).filter((name) => /^assay-prove/.test(name)))
    .toEqual([]);
});

test("a new test that never ends on the base's code does not hold up the proof", async () => {
  const waits = one("waits", "while (!globalThis.ready); assert.ok(price);");
  const proof = await prove(
    changed(
      {
        "price.js": `import "./ready.cjs";\n${start["price.js"]}`,
        "test/waits.test.js": suiteOf(waits),
      },
      { ...start, "ready.cjs": "globalThis.ready = Date;\n" },
    ),
  );
  expect(proof.untried).toContainEqual({
    path: "test/waits.test.js",
    reason: "Its tests do not end on the base's code.",
  });
});

test("a named check reads as it would at a door", async () => {
  const fresh = (name, body) => one(name, body).replace("() =>", "async () =>");
  const imported = 'const { tax } = await import("../tax.js");';
  const repository = changed({
    "price.js": discounted,
    "tax.js": "export function tax(sum) {\n  return sum / 5;\n}\n",
    "test/price.test.js": suiteOf(
      single,
      bulk,
      edges,
      fresh("a fifth", `${imported} assert.equal(tax(10), 2);`),
      fresh("some tax", `${imported} tax(10);`),
    ),
  });
  const readings = {
    "ten is the last at full price": "passed_proven",
    "a fifth": "passed_proven",
    "some tax": "passed_unproven",
    "one costs ten": "passed_on_base",
    "twenty cost two hundred": "failed",
    "a sixth": "not_run",
  };
  const { checks } = await prove(
    repository,
    Object.keys(readings).flatMap((name) => ["--check", name]),
  );
  expect(Object.fromEntries(checks.map(({ check, reading }) => [check, reading]))).toEqual(
    readings,
  );
});

test("a check that only ever throws is said to, on the base and under a break", async () => {
  const repository = changed({
    "price.js": `${start["price.js"]}export function cart() {\n  const made = {};\n  made.lines = [];\n  return made;\n}\n`,
    "test/price.test.js": `import * as shop from "../price.js";\n${suiteOf(
      single,
      one("a cart", "assert.ok(shop.cart().lines.concat);"),
    )}`,
  });
  const { checks } = await prove(repository, ["--check", "a cart"]);
  expect(checks).toEqual([
    {
      check: "a cart",
      reading: "passed_unproven",
      detail: expect.stringMatching(/^It fails on the base only for code .* only by crashing/),
    },
  ]);
});

test("code that the build may leave out is untried, and not called untested", async () => {
  const library = (more) => `pub fn one() -> u32 {
    1
}
${more}
#[test]
fn is_one() {
    assert_eq!(one(), 1);
}
`;
  const manifest = '[package]\nname = "shop"\nversion = "1.0.0"\n[features]\ngift = []\n';
  const added = `#[cfg(feature = "gift")]
/// Only with the feature.
pub fn two() -> u32 {
    2
}



pub fn three() -> u32 {
    3
}
#[cfg(feature = "gift")]
pub mod wrap;`;
  const after = {
    "src/lib.rs": library(added),
    "src/wrap.rs": "pub fn four() -> u32 {\n    4\n}\n",
  };
  const before = { "Cargo.toml": manifest, "src/lib.rs": library("") };
  const { found, untried } = await prove(changed(after, before));
  expect(found).toEqual(["untested_line src/lib.rs:13"]);
  const reason = expect.stringContaining("a feature");
  expect(untried).toEqual(["src/lib.rs", "src/wrap.rs"].map((path) => ({ path, reason })));
});

test("a Go file behind a build tag is untried", async () => {
  const before = {
    "go.mod": "module shop\n\ngo 1.21\n",
    "one.go": "package shop\n\nfunc One() int {\n\treturn 1\n}\n",
    "one_test.go": 'package shop\n\nimport "testing"\n\nfunc TestOne(t *testing.T) { One() }\n',
  };
  const tagged = "//go:build gift\n\npackage shop\n\nfunc Two() int {\n\treturn 2\n}\n";
  const { found, untried } = await prove(changed({ "two.go": tagged }, before));
  expect(found).toEqual([]);
  expect(untried).toMatchObject([{ path: "two.go" }]);
});
