import { execFileSync } from "node:child_process";
import { expect, test } from "vitest";
import { assay, scratchFolder } from "../support/cli.ts";
import { createRepository } from "../support/git.ts";

async function findings(before, after) {
  const repository = createRepository();
  repository.commit("Start", before);
  repository.commit("Change", after);
  // Go would follow XDG_CACHE_HOME, and compile its standard library again.
  const GOCACHE = String(execFileSync("go", ["env", "GOCACHE"])).trim();
  const args = ["prove", "HEAD^..HEAD", "--repo", repository.folder, "--format", "json"];
  const ran = await assay(args, { env: { XDG_CACHE_HOME: scratchFolder(), GOCACHE } });

  expect(ran.stdout, ran.stderr).not.toBe("");
  expect(repository.git("status", "--porcelain", "--ignored").trim()).toBe("");
  return JSON.parse(ran.stdout).findings.map(({ kind, path, line }) => `${kind} ${path}:${line}`);
}

const goCode = (more = "") =>
  `package shop\nfunc Price(count int) int {\n${more}return count * 10\n}\n`;
const goTests = (bulk) => `package shop
import "testing"
func TestOne(t *testing.T) { if Price(1) != 10 { t.Fail() } }
func TestBulk(t *testing.T) { if Price(20) != ${bulk} { t.Fail() } }
`;
const go = {
  "go.mod": "module example.com/shop\ngo 1.21\n",
  "shop.go": goCode(),
  "shop_test.go": goTests(200),
  "more_test.go": 'package shop\nimport "testing"\nfunc TestMore(t *testing.T) {}\n',
};

test("in Go, a rewritten expectation and an untried boundary are named", async () => {
  const after = {
    "shop.go": goCode("if count > 10 {\nreturn count * 9\n}\n"),
    "shop_test.go": goTests(180),
  };
  expect(await findings(go, after)).toEqual([
    "changed_expectation shop_test.go:4",
    "unnoticed_break shop.go:3",
  ]);
});

test("a Go package that does not compile is one finding", async () => {
  expect(await findings(go, { "shop_test.go": goTests("missing") })).toEqual([
    "failing_test shop_test.go:1",
  ]);
});

const rustCode = (price, bulk) => `pub fn price(count: u32) -> u32 {
    ${price}
}
#[cfg(test)]
mod tests {
    #[test]
    fn bulk() { assert_eq!(super::price(20), ${bulk}); }
}
`;
const rust = {
  "Cargo.toml": '[package]\nname = "shop"\nversion = "1.0.0"\nedition = "2021"\n',
  "src/lib.rs": "mod price;\npub use price::price;\n",
  "src/price.rs": rustCode("count * 10", 200),
  "tests/one.rs": "#[test]\nfn one() { assert_eq!(shop::price(1), 10); }\n",
};

test("in Rust, an expectation rewritten beside its code is named", async () => {
  const after = {
    "src/price.rs": rustCode("if count > 10 { count * 9 } else { count * 10 }", 180),
  };
  expect(await findings(rust, after)).toEqual([
    "changed_expectation src/price.rs:7",
    "unnoticed_break src/price.rs:2",
  ]);
});

test("Rust tests that do not compile are not also called lost", async () => {
  const after = { "src/price.rs": rustCode("count * 10", "missing") };
  expect(await findings(rust, after)).toEqual(["failing_test src/lib.rs:1"]);
});
