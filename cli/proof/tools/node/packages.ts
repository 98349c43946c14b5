import * as fs from "node:fs";
import { basename, dirname, isAbsolute, join, relative, sep } from "node:path";
import { fieldsOf, git } from "../../../platform/git.ts";
import type { Site } from "../tool.ts";

/** What tools write inside node_modules. The copy gets its own. */
const written = /^\.(assay|cache|tmp|vite|stryker)/;
/** Ignored files that tests may import: what was built or generated. */
const built =
  /^(dist|lib|build|esm|cjs|_*generated_*|gen|\.nuxt|\.svelte-kit)$|\.([cm]?[jt]sx?|wasm|node)$/;

/** Where an installed package is for the copy: a workspace's own is the copy's. */
function targetOf(entry: fs.Dirent, path: string, checkout: string, root: string): string {
  if (!entry.isSymbolicLink() || !fs.existsSync(path)) return path;

  const inside = relative(checkout, fs.realpathSync.native(path));
  const parts = inside.split(sep);
  const own = !isAbsolute(inside) && parts[0] !== ".." && !parts.includes("node_modules");
  return own ? join(root, inside) : path;
}

/** Fills a copy's node_modules with a link for each package of the checkout's. */
export function linkPackages(from: string, to: string, checkout: string, root: string): void {
  fs.mkdirSync(to, { recursive: true });
  const present = new Set(fs.readdirSync(to));
  for (const entry of fs.readdirSync(from, { withFileTypes: true })) {
    const [path, link] = [join(from, entry.name), join(to, entry.name)];
    if (written.test(entry.name) || present.has(entry.name)) continue;

    if (entry.isFile()) fs.copyFileSync(path, link);
    else if (entry.name.startsWith("@") || entry.name === ".bin")
      linkPackages(path, link, checkout, root);
    else fs.symlinkSync(targetOf(entry, path, checkout, root), link, "junction");
  }
}

/**
 * Gives the copy what the checkout has and git does not: installed packages, as one link each, and
 * copies of built files.
 */
export async function mirrorPackages({ checkout, root }: Site): Promise<void> {
  const listed = await git(checkout, "ls-files", "-zoi", "--exclude-standard", "--directory");
  const real = fs.realpathSync.native(checkout);
  const paths = fieldsOf(listed).map((path) => path.replace(/\/$/, ""));

  // A repository that does not ignore node_modules has them too.
  const manifests = fieldsOf(await git(checkout, "ls-files", "-z", ":(glob)**/package.json"));
  const installs = ["package.json", ...manifests].map((path) =>
    join(dirname(path), "node_modules"),
  );

  for (const path of new Set([...installs, ...paths])) {
    const [from, to] = [join(real, path), join(root, path)];
    if (!fs.existsSync(from) || !fs.existsSync(dirname(to))) continue;

    if (basename(path) === "node_modules") linkPackages(from, to, real, root);
    else if (built.test(basename(path))) {
      fs.cpSync(from, to, { recursive: true, force: false, mode: fs.constants.COPYFILE_FICLONE });
    }
  }
}
