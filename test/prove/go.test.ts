import { expect, test } from "vitest";
import { goTest } from "../../cli/proof/tools/compiled/go.ts";
import { byName, folderOf, names, open } from "./compiled.ts";

const testsOf = (name, body, imports = "") =>
  `package ${name}\nimport "testing"\n${imports}\n${body}`;

const shop = {
  "go.work": "go 1.21\nuse (\n\t./shop\n\t./till\n)\n",
  "shop/go.mod": "module example.com/shop\ngo 1.21\n",
  "shop/shop.go": `package shop

var rate int

func Rate() int {
	if rate == 0 {
		rate = 2
	}
	return rate
}

func Free(total int) bool {
	return total >= 50
}

func Label(parts []string) string {
	return parts[0] + parts[1]
}

func done(n, to int) bool {
	return n >= to
}

func Count(to int) (n int) {
	for done(n, to) == false {
		n++
	}
	return
}
`,
  "shop/shop_test.go": testsOf(
    "shop",
    `var prepared bool
func TestRate(t *testing.T) { prepared = true; Rate() }
func TestRateAgain(t *testing.T) { if Rate() != 2 { t.Fail() } }
func TestCount(t *testing.T) { t.Parallel(); Count(3) }
func TestSkipped(t *testing.T) { t.Skip() }
`,
  ),
  "shop/other/other_test.go": testsOf("other", "func TestOther(t *testing.T) {}"),
  "till/go.mod": "module example.com/till\ngo 1.21\n",
  "till/till_test.go": testsOf(
    "till",
    `func TestFree(t *testing.T) { t.Run("at 50", func(t *testing.T) { if !shop.Free(50) { t.Fatal("not free") } }) }`,
    'import "example.com/shop"',
  ),
};
const changed = "shop/shop.go";

test("a workspace's related tests run, and a break is noticed by those that reach it", async () => {
  const { session, run, breaksOn, reaching } = await open(goTest, shop, { changed });
  const first = await run({ select: { relatedTo: [changed] } });

  expect(byName(first, "status")).toEqual({
    TestRate: "passed",
    TestRateAgain: "passed",
    TestCount: "passed",
    TestSkipped: "skipped",
    TestFree: "passed",
  });
  expect(names(reaching(first, "rate = 2"))).toEqual(["TestRate", "TestRateAgain"]);
  expect(reaching(first, "parts[0] + parts[1]")).toEqual([]);

  const tests = reaching(first, ">= 50");
  expect(tests).toMatchObject([{ name: "TestFree", file: "till/till_test.go", line: 4 }]);
  const boundary = breaksOn(">= 50").find(({ replacement }) => replacement === ">");
  expect((await run({ select: { tests }, broken: boundary.id })).tests).toMatchObject([
    { status: "failed", cause: "assertion", message: expect.stringContaining("not free") },
  ]);

  const subtraction = breaksOn("parts[0] + parts[1]").find(
    ({ replacement }) => replacement === "-",
  );
  expect([...session.dropped]).toEqual([subtraction.id]);

  const endless = breaksOn("n >= to").find(({ replacement }) => replacement === "false");
  const select = { tests: reaching(first, "n >= to") };
  expect((await run({ select, broken: endless.id, timeoutMs: 200 })).timedOut).toBe(true);
});

test("a test that needs an earlier one is not called failing", async () => {
  const later = "func TestLater(t *testing.T) { if !prepared || !Free(50) { t.Fail() } }";
  const files = { ...shop, "shop/shop_test.go": shop["shop/shop_test.go"] + later };
  const { run, reaching } = await open(goTest, files, { changed });
  const first = await run({ select: { files: ["shop/shop_test.go"] } });

  expect(byName(first, "status").TestLater).toBe("passed");
  const tests = reaching(first, ">= 50").filter(({ name }) => name === "TestLater");
  expect(byName(await run({ select: { tests } }), "status")).toEqual({ TestLater: "passed" });
});

test("a panic, an exit or a package that does not compile hides no other test", async () => {
  const { run } = await open(goTest, {
    "go.mod": "module example.com/shop\ngo 1.21\n",
    "a_test.go": testsOf(
      "shop",
      `func TestPanic(t *testing.T) { panic("boom") }
func TestExit(t *testing.T) { os.Exit(3) }
func TestFine(t *testing.T) {}`,
      'import "os"',
    ),
    "new/new_test.go": testsOf("new", "func TestNew(t *testing.T) { Missing() }"),
  });
  const all = await run();

  expect(byName(all, "status")).toEqual({
    TestPanic: "failed",
    TestExit: "failed",
    TestFine: "passed",
  });
  expect(byName(all, "message").TestPanic).toContain("boom");
  expect(all.unloaded).toEqual([
    { file: "new/new_test.go", message: expect.stringContaining("undefined: Missing") },
  ]);
});

test("a module in a workspace is tested from the workspace", () => {
  const checkout = folderOf({ ...shop, "apart/go.mod": "module apart" });
  const tops = ["", "shop", "apart", "shop/other"].filter((at) => goTest.tests(checkout, at));
  expect(tops).toEqual(["", "apart"]);
});

test("without Go, the error gives the command to try", async () => {
  await expect(open(goTest, shop, { env: { PATH: "" } })).rejects.toThrow("try: go test ./...");
});

test("in a suite of many tests, each is credited with only what it reaches", async () => {
  const tests = Array.from(
    { length: 40 },
    (_, at) => `func TestAt${at}(t *testing.T) { ${at % 19 === 3 ? "Free(1)" : ""} }`,
  );
  const files = { ...shop, "shop/shop_test.go": testsOf("shop", tests.join("\n")) };
  const { run, reaching } = await open(goTest, files, { changed });
  const all = await run({ select: { files: ["shop/shop_test.go"] } });
  expect(all.tests).toHaveLength(40);
  expect(names(reaching(all, "total >= 50"))).toEqual(["TestAt22", "TestAt3"]);
});
