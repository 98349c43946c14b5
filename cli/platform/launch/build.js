import { createHash } from "node:crypto";
import {
  accessSync,
  constants,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  renameSync,
  rmSync,
  statSync,
} from "node:fs";
import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";

/** The folder that holds Assay's own source. */
export const root = fileURLToPath(new URL("../../..", import.meta.url));

const keptMs = 86_400_000;

/** Beside the source, unless that belongs to someone else, as after `sudo npm install --global`. */
function folderForBuilds() {
  try {
    const beside = join(root, ".build");
    accessSync(existsSync(beside) ? beside : root, constants.W_OK);
    return beside;
  } catch {
    return join(process.env.XDG_CACHE_HOME || join(homedir(), ".cache"), "assay");
  }
}
const buildsFolder = folderForBuilds();

/** @type {Record<string, "text">} */
export const textLoaders = { ".md": "text", ".css": "text", ".txt": "text", ".served.js": "text" };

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
 * A folder built from the given sources, made only when they have changed. It appears by rename,
 * so commands that start together never see half a build.
 * @param {string} name
 * @param {string[]} sources
 * @param {(folder: string) => Promise<unknown>} build
 * @returns {Promise<string>}
 */
export async function cachedBuild(name, sources, build) {
  const folder = join(buildsFolder, `${name}-${fingerprint(["package.json", ...sources])}`);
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
 * Leaves out of the bundle what finds its own files by where it lies, this module included.
 * @type {import("esbuild").Plugin}
 */
const leftInPlace = {
  name: "left-in-place",
  setup(build) {
    build.onResolve(
      { filter: /^(esbuild|miniflare|wrangler)$|\/launch\/build\.js$/ },
      ({ path }) => ({
        path: path.endsWith("build.js") ? import.meta.url : import.meta.resolve(path),
        external: true,
      }),
    );
  },
};

/**
 * Bundles the command line. Node will not run TypeScript from inside `node_modules`, and a bundle
 * split by verb loads only what the verb needs.
 * @returns {Promise<string>} the URL of its entry
 */
export async function buildCli() {
  const folder = await cachedBuild("cli", ["cli", "core", "adapters/forges"], async (outdir) => {
    const { build } = await import("esbuild");
    await build({
      absWorkingDir: root,
      entryPoints: ["cli/main.ts"],
      outdir,
      bundle: true,
      splitting: true,
      format: "esm",
      platform: "node",
      outExtension: { ".js": ".mjs" },
      plugins: [leftInPlace],
      loader: textLoaders,
      banner: {
        js: 'const require = process.getBuiltinModule("module").createRequire(import.meta.url);',
      },
    });
  });
  return pathToFileURL(join(folder, "main.mjs")).href;
}
