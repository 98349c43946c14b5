import { globSync, readFileSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { expect, test } from "vitest";
import { root } from "../../cli/platform/launch/build.js";
import { readReport } from "../../core/proof/reports/read.ts";
import { countTests } from "../../core/proof/reports/summary.ts";
import { assay, scratchFolder } from "../support/cli.ts";
import { nodeWithHeap } from "../support/heap.ts";
import { newBoard } from "../workers/ledger/board.ts";

const data = join(root, "../shared/data");
const expected = JSON.parse(readFileSync(join(data, "junit/expected.json"), "utf8"));
const filesIn = (pattern) => globSync(pattern, { cwd: data });
const read = (path) => readReport(readFileSync(join(data, path)));

test.each(filesIn("junit/*.xml"))("%s has the expected counts", (path) => {
  expect(countTests(read(path).tests)).toEqual(expected[basename(path)]);
});

test.each(filesIn("ctrf/*"))("%s has one entry for each test", (path) => {
  const { tests } = JSON.parse(readFileSync(join(data, path), "utf8")).results;
  expect(read(path).tests.map(({ name }) => name)).toEqual(tests.map(({ name }) => name));
});

test.each(filesIn("coverage/*/*"))("%s gives its files", (path) => {
  const text = readFileSync(join(data, path), "utf8");
  const named = [...text.matchAll(/^SF:(.*?)\s*$|filename="([^"]*)"/gm)].map(
    ([, lcov, xml]) => lcov ?? xml,
  );
  const { kind, files } = read(path);
  expect(kind).toBe(path.split("/")[1]);
  expect(new Set(files.map((file) => file.path))).toEqual(new Set(named));
});

test.each(filesIn("mutation/*"))("%s gives its mutants", (path) => {
  const killed =
    readFileSync(join(data, path), "utf8").match(/"status": ?"Killed"|status=.KILLED/g) ?? [];
  expect(read(path).mutants.filter(({ status }) => status === "killed")).toHaveLength(
    killed.length,
  );
});

test("inspect prints a report's kind and tests", async () => {
  const { stdout } = await assay([
    "report",
    "inspect",
    join(data, "junit/jest-large.xml"),
    "--json",
  ]);
  const { kind, tests } = JSON.parse(stdout);
  expect([kind, countTests(tests)]).toEqual(["junit", expected["jest-large.xml"]]);
});

const megabytes = 1024 * 1024;
const large = {
  junit: [
    "<testsuite>",
    (n) => `<testcase classname="shop.cart.Suite${n >> 5}" name="adds up → ${n}" time="0.001"/>\n`,
    "</testsuite>",
  ],
  ctrf: [
    '{"results":{"tests":[',
    (n) =>
      `{"name":"adds up → ${n}","status":"passed","duration":1,"filePath":"test/cart${n >> 5}.ts"},\n`,
    '{"name":"a","status":"passed"}]}}',
  ],
  lcov: [
    "TN:\n",
    (n) => `SF:src/${n}.js\n${"DA:1,1\nDA:2,0\nDA:3,1\n".repeat(20)}end_of_record\n`,
    "",
  ],
};

test.each(Object.entries(large))(
  "20 MB of %s is read within a worker's memory",
  async (kind, [start, entry, end]) => {
    const parts = [start];
    for (let size = 0; size < 20 * megabytes; size += parts.at(-1).length)
      parts.push(entry(parts.length));
    const path = join(scratchFolder(), "large");
    writeFileSync(path, parts.join("") + end);

    // Local workerd enforces no limit, so V8 is held to what 128 MB leaves beside the bytes and the worker itself.
    const script = `import { readFileSync } from "node:fs";
    import { sight } from "./core/proof/sightings.ts";
    import { readReport } from "./core/proof/reports/read.ts";
    const report = readReport(readFileSync(process.argv[1]));
    sight(["no such check"], report, { changed: [] });
    console.log(report.kind);`;
    const limited = await nodeWithHeap(80, ["--input-type=module", "-e", script, path]);
    expect(limited.stdout).toBe(kind);

    const { api } = await newBoard();
    const { files } = await api.post(
      `/projects/shop/commits/${"c".repeat(40)}/reports`,
      readFileSync(path),
    );
    expect(files[0].detail).toContain(kind);
  },
);
