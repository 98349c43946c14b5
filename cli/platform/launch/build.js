import { createHash, randomUUID } from "node:crypto";
import {
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { basename, join, relative } from "node:path";
import { buildsFolder, recordFile, root, stampOf, writeWhole } from "./bundle.cjs";

export { root };

/** The file that Node runs as the `assay` command. */
export const launcher = join(root, "cli/platform/launch/assay.cjs");

const keptMs = 86_400_000;

/** @type {Record<string, "text">} */
export const textLoaders = {
  ".md": "text",
  ".css": "text",
  ".txt": "text",
  ".py": "text",
  ".served.js": "text",
};

/** @param {string[]} paths */
function fingerprint(paths) {
  const hash = createHash("sha256");
  for (const path of paths.map((name) => join(root, name))) {
    const names = statSync(path).isDirectory() ? readdirSync(path, { recursive: true }) : [""];
    for (const name of names) {
      const { size, mtimeMs } = statSync(join(path, String(name)));
      hash.update(`${path}/${name}:${size}:${mtimeMs}\n`);
    }
  }
  return hash.digest("hex").slice(0, 16);
}

/**
 * A folder built from the given sources, made only when they have changed.
 * @param {string} name
 * @param {string[]} sources
 * @param {(folder: string) => Promise<unknown>} build
 */
export function cachedBuild(name, sources, build) {
  return buildOnce(name, fingerprint(["package.json", ...sources]), build);
}

/**
 * The folder appears by rename, so commands that start together never see half a build.
 * @param {string} name
 * @param {string} version
 * @param {(folder: string) => Promise<unknown>} build
 */
async function buildOnce(name, version, build) {
  const folder = join(buildsFolder, `${name}-${version}`);
  if (existsSync(folder)) return folder;

  mkdirSync(buildsFolder, { recursive: true });
  for (const old of readdirSync(buildsFolder).filter((entry) => entry.startsWith(`${name}-`))) {
    const builtAt = statSync(join(buildsFolder, old), { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (builtAt < Date.now() - keptMs)
      rmSync(join(buildsFolder, old), { recursive: true, force: true });
  }

  const draft = mkdtempSync(`${folder}-`);
  try {
    await build(draft);
    renameSync(draft, folder);
  } catch (error) {
    rmSync(draft, { recursive: true, force: true });
    if (!existsSync(folder)) throw error;
  }
  return folder;
}

/**
 * Leaves out of the bundle what finds its own files by where it lies, the launcher included, and
 * stamps each source before it is read, so that an edit during the build is seen by the next run.
 * @param {Map<string, number>} stamps
 * @returns {import("esbuild").Plugin}
 */
function watching(stamps) {
  return {
    name: "launcher",
    setup(build) {
      build.onResolve({ filter: /\/launch\/[\w-]+\.c?js$/ }, ({ path }) => ({
        path: `./${basename(path)}`,
        external: true,
      }));
      build.onLoad({ filter: /./, namespace: "file" }, ({ path }) => {
        const name = relative(root, path);
        if (!/^\.\.|node_modules/.test(name)) stamps.set(name, stampOf(path));
        return undefined;
      });
    },
  };
}

/**
 * Bundles the command line, since Node will not run TypeScript from inside `node_modules`. The
 * bundle is one function, in which a module is set up only when a verb first imports it.
 * @returns {Promise<string>} its folder
 */
export async function buildCli() {
  const settings = [
    "tsconfig.json",
    "node_modules/.package-lock.json",
    "cli/platform/launch/build.js",
  ];
  const stamps = new Map(settings.map((name) => [name, stampOf(root + name)]));
  const { build } = await import("esbuild");

  const folder = await buildOnce("cli", randomUUID(), (outdir) =>
    build({
      absWorkingDir: root,
      entryPoints: ["cli/main.ts"],
      outdir,
      outExtension: { ".js": ".cjs" },
      bundle: true,
      format: "cjs",
      platform: "node",
      // Every verb reads the whole bundle, and only one needs the SDK's megabyte.
      external: ["esbuild", "miniflare", "wrangler", "@modelcontextprotocol/server"],
      plugins: [watching(stamps)],
      loader: textLoaders,
      minifyWhitespace: true,
      lineLimit: 200,
      legalComments: "external",
      supported: { "dynamic-import": false },
      define: { "import.meta.url": "bundleUrl" },
      banner: { js: '(function (require, bundleUrl) { "use strict";' },
      footer: { js: "})" },
    }),
  );

  writeWhole(recordFile, JSON.stringify({ root, folder: basename(folder), stamps: [...stamps] }));
  return folder;
}
