import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { parseSync, Visitor } from "oxc-parser";
import { describe, expect, test } from "vitest";
import { forgeNames, serviceOf } from "../../../adapters/forges/services/index.ts";

const root = join(import.meta.dirname, "../../..");

describe("outside its own folder, no code knows a forge by name", () => {
  const names = forgeNames.join("|");
  const asValue = new RegExp(`^(${names})$|services/(${names})/|/oidc/(${names})`, "i");
  const asKey = new RegExp(`^(${names})(_|$)|^(CI|ACTIONS)_`, "i");

  /** Each place where a forge is a value, a key or an import, or one of its CI variables is read. */
  function mentionsIn(path, source) {
    // Most files need not be parsed.
    if (!new RegExp(`${names}|\\b(CI|ACTIONS)_`, "i").test(source)) return [];

    const found = [];
    const note = (text, pattern) => pattern.test(text ?? "") && found.push(text);
    new Visitor({
      Literal: ({ value }) => typeof value === "string" && note(value, asValue),
      TemplateElement: ({ value }) => note(value.cooked, asValue),
      Property: ({ key }) => note(key.name, asKey),
      MemberExpression: ({ property }) => note(property.name, asKey),
    }).visit(parseSync(path, source).program);
    return found;
  }

  test.each([
    'if (forge === "gitlab") wait();',
    "const paces = { gitea: 1 };",
    "const head = process.env.CI_COMMIT_SHA;",
    "const { GITHUB_SHA } = process.env;",
    'import { hook } from "./services/github/setup.ts";',
  ])("%s would be found", (source) => {
    expect(mentionsIn("example.ts", source)).not.toEqual([]);
  });

  const excepted = [
    /^adapters\/forges\/services\//,
    // The GitHub App's pages, and signing in with GitHub, which a constat records.
    /\/github-app\.tsx?$/,
    /^(workers|adapters)\/workspaces\/.*(github[\w-]*|sign-in|account)\.tsx?$/,
    /^core\/(platform\/access|witness\/constats\/constat)\.ts$/,
    // Masking knows the tokens of many issuers, wherever they are found.
    /^core\/platform\/masking\//,
    // A practice reads the expression language of workflows, wherever they are kept.
    /^core\/review\/practices\/.*workflow/,
  ];

  test("none is found in any layer", () => {
    const paths = globSync("{core,adapters,durable-objects,workers,cli}/**/*.{ts,tsx}", {
      cwd: root,
    }).filter((path) => !excepted.some((pattern) => pattern.test(path)));
    const mentions = paths.flatMap((path) =>
      mentionsIn(path, readFileSync(join(root, path), "utf8")).map((text) => `${path}: ${text}`),
    );

    expect(paths.length).toBeGreaterThan(100);
    expect(mentions).toEqual([]);
  });
});

/** The files and packages that an entry point can come to load, lazily or not. */
async function loadedBy(...entryPoints) {
  const { metafile } = await build({
    absWorkingDir: root,
    entryPoints,
    outdir: "unwritten",
    write: false,
    bundle: true,
    metafile: true,
    format: "esm",
    platform: "node",
    packages: "external",
    loader: {
      ".md": "empty",
      ".txt": "empty",
      ".py": "empty",
      ".css": "empty",
      ".served.js": "empty",
    },
    logLevel: "silent",
  });
  const imported = Object.values(metafile.inputs).flatMap(({ imports }) => imports);
  return [...new Set(imported.map(({ path }) => path))];
}

test("the forges load without Drizzle or a binding", async () => {
  const loaded = await loadedBy("adapters/forges/open.ts", "adapters/forges/addresses.ts");

  expect(loaded).toContain("adapters/forges/services/index.ts");
  expect(loaded.filter((path) => /^drizzle-orm|^cloudflare:|bindings\.ts$/.test(path))).toEqual([]);
});

test("a local review loads no forge", async () => {
  const loaded = await loadedBy("cli/review/examine/verbs.ts");

  expect(loaded.length).toBeGreaterThan(20);
  expect(loaded.filter((path) => path.startsWith("adapters/forges/"))).toEqual([]);
});

test("a job's head is its pull request's own, and not the merge commit that was checked out", () => {
  const event = { pull_request: { title: "Add", head: { sha: "own" }, base: { sha: "base" } } };
  const actions = { GITHUB_EVENT_PATH: "event.json", GITHUB_SHA: "merge", GITHUB_RUN_ATTEMPT: "2" };
  const pipeline = {
    CI_COMMIT_SHA: "merge",
    CI_MERGE_REQUEST_SOURCE_BRANCH_SHA: "own",
    CI_MERGE_REQUEST_DIFF_BASE_SHA: "base",
    CI_MERGE_REQUEST_TITLE: "Add",
    CI_JOB_ID: "2",
  };
  const expected = { head: "own", base: "base", title: "Add", round: 2 };

  expect(serviceOf("github").ciContext(actions, () => JSON.stringify(event))).toEqual(expected);
  expect(serviceOf("gitlab").ciContext(pipeline)).toEqual(expected);
});

test.each(forgeNames)("outside its CI, %s says nothing of the change", (name) => {
  expect(serviceOf(name).ciContext?.({}) ?? {}).toEqual({});
});
