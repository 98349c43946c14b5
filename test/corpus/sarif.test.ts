import { readFileSync } from "node:fs";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { expect, test } from "vitest";
import { diffOfHunks } from "../../core/review/practices/eval/case.ts";
import { token } from "../core/review/practices/catalogue/examples.ts";
import { connectForge } from "../servers/forge/connect.ts";
import { assay } from "../support/cli.ts";
import { createRepository } from "../support/git.ts";
import { newWorkspace } from "../support/workspace.ts";

const schema = JSON.parse(readFileSync("../shared/data/schemas/sarif-schema-2.1.0.json", "utf8"));
// Its patterns do not compile as Unicode expressions.
const validate = addFormats(new Ajv({ strict: false, unicodeRegExp: false })).compile(schema);

function runOf(log) {
  validate(log);
  expect(validate.errors).toBeNull();
  return log.runs[0];
}

const placeOf = ({ locations: [{ physicalLocation }] }) =>
  `${physicalLocation.artifactLocation.uri}:${physicalLocation.region?.startLine}`;

test("a local review is valid SARIF, with one failure for each problem", async () => {
  const { folder, commit } = createRepository();
  commit("wip", {
    "src/é #1.js": `use("${token}");\ntry { a(); } catch (error) {}\n`,
    ".DS_Store": Buffer.from([0, 1]),
  });

  const { stdout, exitCode } = await assay(["review", "--repo", folder, "--format", "sarif"]);
  const { results, invocations, properties } = runOf(JSON.parse(stdout));
  const byRule = Object.fromEntries(results.map((result) => [result.ruleId, result]));

  expect(results.map(({ kind }) => kind)).toEqual(["fail", "fail", "fail", "fail"]);
  expect(byRule).toMatchObject({
    "no-committed-credentials": { level: "error", properties: { severity: "critical" } },
    "explain-ignored-errors": { level: "warning", baselineState: "new" },
    "finish-your-commits": {
      level: "note",
      locations: [{ logicalLocations: [{ kind: "commits" }] }],
    },
  });
  expect(placeOf(byRule["explain-ignored-errors"])).toBe("src/%C3%A9%20%231.js:2");
  expect(invocations[0].toolExecutionNotifications).toHaveLength(properties.coverage.notReviewed);
  expect(properties.coverage.notReviewed).toBeGreaterThan(0);
  expect(exitCode).toBe(1);
});

test("a second version gives each problem its baseline state, and keeps its mark", async () => {
  const api = await newWorkspace();
  async function review(head, files) {
    const work = { kind: "commit_range", key: "topic", title: "Topic", head };
    const { reviewId } = await api.post("/items", {
      ...work,
      sources: { diff: diffOfHunks(files) },
    });
    await api.get(`/reviews/${reviewId}?wait=30`);
    return runOf(await api.get(`/reviews/${reviewId}/sarif`));
  }

  const first = await review("one", { "kept.js": "+debugger;", "mended.js": "+debugger;" });
  await api.put(`/observations/${first.results[0].properties.observationId}/mark`, {
    reason: "A demo.",
  });
  const { results } = await review("two", {
    "kept.js": "+a();\n+debugger;",
    "new.py": "+breakpoint()",
  });

  expect(
    results
      .map((one) => [placeOf(one), one.baselineState, one.kind, one.suppressions.length])
      .sort(),
  ).toEqual([
    ["kept.js:2", "unchanged", "fail", 1],
    ["mended.js:1", "absent", "pass", 1],
    ["new.py:1", "new", "fail", 0],
  ]);
});

test("a scan exports its problems, those of reused files too, and only counts the rest", async () => {
  const api = await newWorkspace();
  const files = { "a.js": "a();\n", "ci.yml": `GH: ${token}\n`, "logo.png": Buffer.from([0, 1]) };
  const { project, repo } = await connectForge(api, { files });
  async function scan() {
    const { scanId } = await api.post(`/projects/${project.slug}/scans`);
    await api.get(`/reviews/${scanId}?wait=30`);
    return runOf(JSON.parse((await assay(["sarif", scanId], { api })).stdout));
  }

  await scan();
  await repo.commit("main", { "a.js": "b();\n" });
  const { results, properties } = await scan();

  expect(results.map(placeOf)).toEqual(["ci.yml:1"]);
  expect(properties.coverage).toMatchObject({
    fail: 1,
    pass: 3,
    unexamined: [{ path: "logo.png" }],
  });
});
