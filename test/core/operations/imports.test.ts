import { globSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { parseSync } from "oxc-parser";
import { expect, test } from "vitest";
import { root } from "../../../cli/platform/launch/build.js";

const layersBelow = {
  core: [],
  adapters: ["core"],
  "durable-objects": ["adapters", "core"],
  workers: ["durable-objects", "adapters", "core"],
  cli: ["adapters", "core"],
};

/** An area imports only those before it. The files at a layer's top wire them all together. */
const areas = [
  "platform",
  "console",
  "workspaces",
  "forges",
  "models",
  "outbox",
  "proof",
  "review",
  "ledger",
  "witness",
  "operations",
  "top",
];

const layerOf = (path) => path.split("/")[0];

function areaOf(path) {
  if (path.startsWith("durable-objects/call-pool/")) return "models";
  const inside = path.replace(/^durable-objects\/(?:item|sandbox)\/|^[^/]+\//, "");
  return inside.includes("/") ? inside.split("/")[0] : "top";
}

/** What a file names: a path from the root, or a package. Types and lazy imports count. */
function importsOf(path) {
  const text = readFileSync(join(root, path), "utf8");
  const { staticImports, staticExports, dynamicImports } = parseSync(path, text).module;
  const named = [
    ...staticImports.map(({ moduleRequest }) => moduleRequest.value),
    ...staticExports.flatMap(({ entries }) =>
      entries.flatMap((one) => one.moduleRequest?.value ?? []),
    ),
    ...dynamicImports.map(({ moduleRequest: { start, end } }) => text.slice(start + 1, end - 1)),
  ];
  return named.map((name) => (name.startsWith(".") ? join(dirname(path), name) : name));
}

const sources = globSync(`{${Object.keys(layersBelow)}}/**/*.{ts,tsx,js,cjs,mjs}`, { cwd: root });
const graph = new Map(sources.map((path) => [path, importsOf(path)]));
const edges = [...graph].flatMap(([from, named]) => named.map((to) => ({ from, to })));
const inner = edges.filter(({ to }) => graph.has(to));

test("a layer imports only the layers below it", () => {
  expect(inner.length).toBeGreaterThan(sources.length);
  const allowed = (from) => [layerOf(from), ...layersBelow[layerOf(from)]];
  expect(inner.filter(({ from, to }) => !allowed(from).includes(layerOf(to)))).toEqual([]);
});

test("every file is in an area, and an area imports only those before it", () => {
  const rank = (path) => areas.indexOf(areaOf(path));
  expect(sources.filter((path) => rank(path) < 0)).toEqual([]);
  expect(inner.filter(({ from, to }) => rank(to) > rank(from))).toEqual([]);
});

test("no files import each other, however indirectly", () => {
  const cleared = new Set();
  function visit(path, trail) {
    if (trail.includes(path)) throw new Error([...trail, path].join(" → "));
    if (cleared.has(path)) return;
    for (const next of graph.get(path) ?? []) visit(next, [...trail, path]);
    cleared.add(path);
  }
  expect(() => {
    for (const path of sources) visit(path, []);
  }).not.toThrow();
});

test.each([
  ["core", /^(?:cloudflare:|drizzle-orm|node:(?:fs|child_process|net|http))/],
  ["workers", /^drizzle-orm/],
  ["cli", /^(?:cloudflare:|drizzle-orm)/],
])("%s imports nothing like %s", (layer, forbidden) => {
  expect(edges.filter(({ from, to }) => layerOf(from) === layer && forbidden.test(to))).toEqual([]);
});

test.each(Object.keys(layersBelow))("%s has at most twelve folders at its top", (layer) => {
  const entries = readdirSync(join(root, layer), { withFileTypes: true });
  expect(entries.filter((entry) => entry.isDirectory()).length).toBeLessThanOrEqual(12);
});
