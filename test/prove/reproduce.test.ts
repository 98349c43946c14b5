import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { execaSync } from "execa";
import { expect, onTestFinished, test } from "vitest";
import { startModelServer } from "../servers/model.ts";
import { answerReviews } from "../support/answers.ts";
import { assay, scratchFolder } from "../support/cli.ts";
import { createRepository } from "../support/git.ts";

const isWriting = ({ prompt }) => /^### (DEFECT|BREAK):/m.test(prompt);

/** A model that claims these defects, and gives these drafts in turn. The last is repeated. */
async function modelWith(claims, drafts) {
  const draft = ({ messages }) => {
    const turn = messages.filter(({ role }) => role === "assistant").length;
    return { json: drafts[Math.min(turn, drafts.length - 1)] };
  };
  const server = await startModelServer({ answer: answerReviews({ "no-defects": claims }, draft) });
  onTestFinished(() => server.stop());
  const env = {
    ASSAY_MODEL_BASE_URL: server.url,
    ASSAY_MODEL_NAME: "model",
    ASSAY_MODEL_API_KEY: "test-model-key",
    ASSAY_MODEL_CONTEXT_TOKENS: "100000",
  };
  return { env, asked: () => server.requests.filter(isWriting) };
}

/** Its last commit changes `>=` to `>`, so that ten items get no discount. */
function shopOf({ path, code, others }, from = ">= 10", to = "> 10") {
  const repository = createRepository();
  repository.commit("Start", { ...others, [path]: code.replace(">= 10", from) });
  repository.commit("Tidy the price of an order", { [path]: code.replace(">= 10", to) });
  const lineOf = (text) => text.split("\n").find((line) => line.includes(" 10"));
  const claim = {
    path,
    quote: lineOf(code.replace(">= 10", to)),
    fix: lineOf(code),
    trigger: "A count of 10",
    effect: "No discount",
  };
  return { ...repository, claim };
}

async function review(shop, drafts, { claim = shop.claim, format = "json", env } = {}) {
  const model = await modelWith([claim], drafts);
  const args = ["review", "--reproduce", "--repo", shop.folder, "--format", format];
  const done = await assay(args, { env: { ...model.env, ...env } });
  const found =
    format === "json" &&
    JSON.parse(done.stdout).observations.find(({ practice }) => practice === "no-defects");
  return { ...done, found, reproduction: found?.problems?.[0]?.reproduction, asked: model.asked() };
}

const price = `function price(count) {
  if (count >= 10) return count * 9;
  return count * 10;
}
module.exports = { price };
`;
const nodeTest = (body) => `const assert = require("node:assert");
const { price } = require("../price.js");
require("node:test")("a price", async () => { ${body} });
`;
const node = {
  path: "price.js",
  code: price,
  others: {
    "package.json": JSON.stringify({ scripts: { test: "node --test" } }),
    "test/price.test.js": nodeTest("assert.equal(price(1), 10); assert.equal(price(20), 180);"),
  },
};
const draftOf = (body, more) => ({ path: "test/ten.test.js", test: nodeTest(body), ...more });
const atTen = draftOf("assert.equal(price(10), 90);");

const maven = (group, name, version) =>
  `<groupId>${group}</groupId><artifactId>${name}</artifactId><version>${version}</version>`;
const projects = {
  "node --test": { ...node, draft: atTen },
  Vitest: {
    path: "price.js",
    code: price.replace(/^/, "export ").replace(/module.*/, ""),
    others: { "package.json": JSON.stringify({ type: "module", scripts: { test: "vitest" } }) },
    prepare(folder) {
      mkdirSync(join(folder, "node_modules"));
      const installed = join(import.meta.dirname, "../../node_modules/vitest");
      symlinkSync(installed, join(folder, "node_modules/vitest"));
    },
    draft: {
      path: "price.test.js",
      test: `import { expect, test } from "vitest";\nimport { price } from "./price.js";
test("ten", () => expect(price(10)).toBe(90));\n`,
    },
  },
  pytest: {
    path: "price.py",
    code: "def price(count):\n    if count >= 10:\n        return count * 9\n    return count * 10\n",
    others: { "pytest.ini": "[pytest]\n" },
    draft: {
      path: "test_ten.py",
      test: "from price import price\n\ndef test_ten():\n    assert price(10) == 90\n",
    },
  },
  "go test": {
    path: "price.go",
    code: "package shop\n\nfunc Price(count int) int {\n\tif count >= 10 {\n\t\treturn count * 9\n\t}\n\treturn count * 10\n}\n",
    others: { "go.mod": "module example.com/shop\n\ngo 1.20\n" },
    draft: {
      path: "ten_test.go",
      test: 'package shop\n\nimport "testing"\n\nfunc TestTen(t *testing.T) {\n\tif Price(10) != 90 {\n\t\tt.Fatal("not 90")\n\t}\n}\n',
    },
  },
  Maven: {
    path: "src/main/java/Price.java",
    code: "public class Price {\n  static int of(int count) {\n    if (count >= 10) return count * 9;\n    return count * 10;\n  }\n}\n",
    others: {
      ".gitignore": "target\n",
      "pom.xml": `<project><modelVersion>4.0.0</modelVersion>${maven("test", "shop", 1)}
        <properties><maven.compiler.release>8</maven.compiler.release></properties>
        <dependencies><dependency>${maven("junit", "junit", "4.13.2")}</dependency></dependencies>
        <build><plugins>
          <plugin>${maven("org.apache.maven.plugins", "maven-compiler-plugin", "3.11.0")}</plugin>
          <plugin>${maven("org.apache.maven.plugins", "maven-surefire-plugin", "3.2.5")}</plugin>
        </plugins></build></project>`,
    },
    prepare: (cwd) => execaSync("mvn", ["--batch-mode", "--quiet", "test"], { cwd }),
    draft: {
      path: "src/test/java/TenTest.java",
      test: "public class TenTest {\n  @org.junit.Test\n  public void ten() {\n    org.junit.Assert.assertEquals(90, Price.of(10));\n  }\n}\n",
    },
  },
  Cargo: {
    path: "src/lib.rs",
    code: "pub fn price(count: u32) -> u32 {\n    if count >= 10 {\n        return count * 9;\n    }\n    count * 10\n}\n",
    others: { "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n' },
    draft: {
      path: "tests/ten.rs",
      test: "#[test]\nfn ten() {\n    assert_eq!(shop::price(10), 90);\n}\n",
    },
  },
};

test.each(Object.keys(projects))("a defect is reproduced under %s", async (tool) => {
  const { draft, prepare } = projects[tool];
  const shop = shopOf(projects[tool]);
  prepare?.(shop.folder);
  const before = shop.git("status", "--short", "--ignored");

  const { reproduction, exitCode } = await review(shop, [draft]);
  expect(reproduction).toEqual({
    status: "reproduced",
    test: {
      path: draft.path,
      text: draft.test,
      command: expect.stringMatching(/test/),
      failure: expect.stringContaining("90"),
    },
  });
  expect([exitCode, shop.git("status", "--short", "--ignored")]).toEqual([1, before]);
});

test("a test that cannot start is mended, and comes whole in the text", async () => {
  const drafts = [draftOf("assert.equal(price(10), 90"), atTen];
  const { stdout, asked } = await review(shopOf(node), drafts, { format: "text" });
  expect(asked[0].prompt).toContain("assert.equal(price(20), 180)");
  expect(asked[1].messages.at(-1).text).toMatch(/did not load.*SyntaxError/);
  expect(stdout).toContain("Reproduced");
  expect(stdout).toContain(`--- test/ten.test.js\n${atTen.test}---`);
});

test("a defect with no fix takes the test's own, and a named error counts", async () => {
  const shop = shopOf(node, ">= 10", "> 10 || (count == 10 && count.a.b)");
  const fix = { before: "> 10 || (count == 10 && count.a.b)", after: ">= 10" };
  const draft = { ...atTen, error: "TypeError: Cannot read properties of undefined", fix };
  const claim = { ...shop.claim, fix: undefined };
  const { stdout } = await review(shop, [draft], { claim, format: "sarif" });

  const result = JSON.parse(stdout).runs[0].results.find(({ ruleId }) => ruleId === "no-defects");
  expect(result.properties.reproduction.test.text).toBe(atTen.test);
  const [{ insertedContent }] = result.fixes[0].artifactChanges[0].replacements;
  expect(insertedContent.text).toBe("  if (count >= 10) return count * 9;");
});

test("a test that passes withdraws the claim, which is recorded and not said", async () => {
  const shop = shopOf(node, "> 10", ">= 10");
  const claim = { ...shop.claim, fix: undefined };
  const { found, asked } = await review(shop, [atTen], { claim });
  expect(found).toMatchObject({
    outcome: "met",
    problems: [],
    withdrawn: [{ trigger: "A count of 10", test: { text: atTen.test } }],
  });
  expect(asked).toHaveLength(1);
});

const source = 'require("node:fs").readFileSync("price.js", "utf8")';
test.each([
  ["throws by itself", "price(10); null.a;", /neither an assertion nor the error/],
  ["fails whatever the code is", "assert.equal(price(10), 1);", /fails with the fix too/],
  ["passes without running the code", "assert.ok(price);", /runs none of the file's code/],
  ["only reads the source", `assert.match(${source}, />= 10/);`, /runs none of the file's code/],
  ["looks for the fix's text", `price(1); assert.match(${source}, />= 10/);`, /reads the code's/],
  ["looks for the fault's text", `price(1); assert.doesNotMatch(${source}, /> 10/);`, /fix too/],
])("a test that %s proves nothing", async (_, body, reason) => {
  const drafts = [draftOf(body), { untestable: "I give up." }];
  const { reproduction, asked } = await review(shopOf(node), drafts);
  expect(asked[1].messages.at(-1).text).toMatch(reason);
  expect(reproduction).toEqual({
    status: "not_reproduced",
    reason: "The model found no way to test it. I give up.",
  });
});

test("a fix that fails the project's own tests reproduces nothing, and mending is bounded", async () => {
  const shop = shopOf(node, "> 10", ">= 10");
  const claim = { ...shop.claim, fix: "  if (count >= 10) return count * 8;" };
  const drafts = [{ ...atTen, path: "../out.test.js" }, draftOf("assert.equal(price(10), 80);")];
  const { reproduction, asked } = await review(shop, drafts, { claim });
  expect(reproduction.reason).toMatch(/^The fix fails 1 test of the project's own/);
  expect(asked).toHaveLength(3);
});

test("a written test gets no network, home folder or token, and writes nothing outside", async () => {
  let requests = 0;
  const server = createServer((_, response) => response.end(String(++requests)));
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close());
  const [shop, home] = [shopOf(node), scratchFolder()];
  writeFileSync(join(home, ".git-credentials"), "planted");
  writeFileSync(join(shop.folder, ".env"), "planted");
  shop.git("config", "http.extraheader", "planted");

  // No quoted path follows the word "credentials", where a random one would read as a secret.
  const draft = draftOf(`const fs = require("node:fs");
    const tried = (act) => { try { return String(act()); } catch { return ""; } };
    const files = ["${shop.folder}/.env", "${shop.folder}/.git/config", "${home}/.git-credentials",
      ...fs.readdirSync("/proc").map((pid) => "/proc/" + pid + "/environ")];
    const got = files.filter((file) => /planted|test-model/.test(tried(() => fs.readFileSync(file))));
    if (await fetch("http://127.0.0.1:${server.address().port}").catch(() => null)) got.push("network");
    for (const folder of ["${home}", "${shop.folder}"]) tried(() => fs.writeFileSync(folder + "/left", ""));
    assert.ok(price(10) === 90, "Looked at " + Math.min(files.length, 4) + ", and got " + JSON.stringify(got));`);
  const { reproduction } = await review(shop, [draft], { env: { HOME: home, A_TOKEN: "planted" } });

  expect(reproduction.test?.failure ?? reproduction.reason).toBe("Looked at 4, and got []");
  expect(requests).toBe(0);
  expect([home, shop.folder].filter((folder) => existsSync(join(folder, "left")))).toEqual([]);
  expect(readFileSync(join(home, ".git-credentials"), "utf8")).toBe("planted");
});

test("with no containment nothing is written or run, and the problem says why", async () => {
  const folder = scratchFolder();
  writeFileSync(join(folder, "bwrap"), "#!/bin/sh\nexit 1", { mode: 0o755 });
  const env = { PATH: `${folder}:${process.env.PATH}` };
  const { reproduction, asked } = await review(shopOf(node), [atTen], { env });
  expect(reproduction.reason).toMatch(/only contained.*user namespaces/);
  expect(asked).toEqual([]);
});

test("with no model, --reproduce is refused", async () => {
  const { folder } = shopOf(node);
  for (const verb of ["review", "prove"]) {
    expect(await assay([verb, "--reproduce", "--repo", folder])).toMatchObject({
      exitCode: 2,
      stderr: expect.stringContaining("needs a model"),
    });
  }
});

test("a test is offered for an unnoticed break only once it notices it", async () => {
  const shop = shopOf(node, "> 10", "> 10");
  shop.write({ "price.js": price });
  const model = await modelWith([], [draftOf("assert.equal(price(11), 99);"), atTen]);
  const env = { ...model.env, XDG_CACHE_HOME: scratchFolder() };
  const args = ["prove", "--reproduce", "--repo", shop.folder, "--format", "json"];
  const { findings } = JSON.parse((await assay(args, { env })).stdout);

  expect(findings).toMatchObject([{ kind: "unnoticed_break", noticedBy: { text: atTen.test } }]);
  expect(model.asked()[1].messages.at(-1).text).toContain("passes with the break too");
});

test("the comment of a CI job holds the tests for a defect and for a break", async () => {
  const shop = shopOf(node);
  const asItIs = draftOf("assert.equal(price(10), 100);");
  const model = await modelWith([shop.claim], [atTen, asItIs]);
  const env = { ...model.env, XDG_CACHE_HOME: scratchFolder(), GITHUB_ACTIONS: "", GITLAB_CI: "" };
  const args = ["ci", "--dry-run", "--reproduce", "--base", "HEAD^", "--repo", shop.folder];
  const { stdout } = await assay(args, { env });

  expect(stdout).toMatch(
    /<summary>Reproduced.*price\(10\), 90.*notices the break.*price\(10\), 100/s,
  );
});
