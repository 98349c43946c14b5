import { expect, test } from "vitest";
import { cargo } from "../../cli/proof/tools/compiled/cargo.ts";
import { byName, folderOf, names, open } from "./compiled.ts";

const manifest = (name, more = "") =>
  `[package]\nname = "${name}"\nversion = "1.0.0"\nedition = "2021"\n${more}`;

const shop = {
  "Cargo.toml":
    '[workspace]\nresolver = "2"\nmembers = ["shop", "till", "other"]\nexclude = ["apart"]\n',
  ".cargo/config.toml": '[env]\nCURRENCY = "EUR"\n',
  "shop/Cargo.toml": manifest("shop"),
  "shop/src/lib.rs":
    "#![no_std]\n#![deny(warnings)]\n#![forbid(unsafe_code)]\nextern crate alloc;\npub mod price;\n",
  "shop/src/price.rs": `pub fn free(total: u32) -> bool {
    total >= 50
}

/// \`\`\`
/// assert_eq!(shop::price::double(3), 6);
/// \`\`\`
pub fn double(n: u32) -> u32 {
    n * 2
}

pub fn label(name: alloc::string::String, unit: &str) -> alloc::string::String {
    name + unit
}

#[cfg(test)]
mod tests {
    #[test]
    fn labels() { super::label("a".into(), "b"); }
    #[test]
    #[should_panic]
    fn panics() { panic!() }
    #[test]
    #[ignore = "slow"]
    fn ignored() {}
}
`,
  "till/Cargo.toml": manifest("till", '[dependencies]\nshop = { path = "../shop" }\n'),
  "till/src/main.rs": 'fn main() { print!("{}", shop::price::free(50)); }\n',
  "till/tests/cli.rs": `#[test]
fn free_at_50() {
    assert_eq!(std::env::var("CURRENCY").unwrap(), "EUR");
    let said = std::process::Command::new(env!("CARGO_BIN_EXE_till")).output().unwrap();
    assert_eq!(said.stdout, b"true");
}
`,
  "other/Cargo.toml": manifest("other"),
  "other/src/lib.rs": "#[test]\nfn unrelated() {}\n",
};
const changed = "shop/src/price.rs";
const example = "shop/src/price.rs - price::double (example 1)";

test("unit, integration and documentation tests each notice the breaks that they reach", async () => {
  const { session, run, breaksOn, reaching } = await open(cargo, shop, { changed });
  const first = await run({ select: { relatedTo: [changed] } });

  expect(first.unloaded).toEqual([]);
  expect(byName(first, "status")).toEqual({
    "price::tests::labels": "passed",
    "price::tests::panics": "passed",
    "price::tests::ignored": "skipped",
    free_at_50: "passed",
    [example]: "passed",
  });
  expect(reaching(first, "name +")).toMatchObject([
    { name: "price::tests::labels", file: changed, line: 19 },
  ]);

  for (const [code, replacement, name] of [
    [">= 50", ">", "free_at_50"],
    ["n * 2", "/", example],
  ]) {
    const tests = reaching(first, code);
    expect(names(tests)).toEqual([name]);
    const broken = breaksOn(code).find((each) => each.replacement === replacement).id;
    expect(byName(await run({ select: { tests }, broken }), "status")).toEqual({
      [name]: "failed",
    });
  }

  const subtraction = breaksOn("name +").find(({ replacement }) => replacement === "-");
  expect([...session.dropped]).toEqual([subtraction.id]);
});

test("copies that share a cache never run each other's code", async () => {
  const cache = folderOf();
  const copy = (answer) => {
    const files = {
      "Cargo.toml": manifest("one", "[lib]\ndoctest = false\n"),
      "src/lib.rs": `#[test]\nfn answers() { assert_eq!(${answer}, 42); }\n`,
    };
    return open(cargo, files, { cache });
  };
  const [right, wrong] = [await copy(42), await copy(41)];
  expect(byName(await right.run(), "status")).toEqual({ answers: "passed" });
  expect(byName(await wrong.run(), "cause")).toEqual({ answers: "assertion" });

  await right.session.close();
  expect(byName(await (await copy(40)).run(), "message").answers).toContain("left: 40");
});

test("an abort or a target that does not compile hides no other test", async () => {
  const { run } = await open(cargo, {
    "Cargo.toml": manifest("one", '[[test]]\nname = "own"\nharness = false\n'),
    "tests/old.rs": "#[test]\nfn aborts() { std::process::abort() }\n#[test]\nfn fine() {}\n",
    "tests/own.rs": "fn main() { std::process::exit(1) }\n",
    "tests/new.rs": "#[test]\nfn new() { missing() }\n",
  });
  const one = await run({ select: { files: ["tests/own.rs"] } });
  expect(one).toMatchObject({ tests: [{ name: "own" }], unloaded: [] });

  const all = await run();

  expect(byName(all, "status")).toEqual({ aborts: "failed", fine: "passed", own: "failed" });
  expect(all.unloaded).toEqual([
    { file: "tests/new.rs", message: expect.stringContaining("`missing`") },
  ]);
});

test("a member is tested from its workspace", () => {
  const checkout = folderOf({ ...shop, "apart/Cargo.toml": manifest("apart") });
  expect(["", "shop", "apart"].filter((at) => cargo.tests(checkout, at))).toEqual(["", "apart"]);
});
