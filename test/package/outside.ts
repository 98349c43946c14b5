import { cpSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { root } from "../../cli/platform/launch/build.js";
import { scratchFolder } from "../support/cli.ts";
import { createRepository } from "../support/git.ts";

/** The machine's own Node and npm, with nothing that this checkout or its npm script put there. */
const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(
      ([name]) => !/^(ASSAY_|INIT_CWD|npm_(package|lifecycle|config_local))/.test(name),
    ),
  ),
  PATH: process.env.PATH.split(delimiter)
    .filter((folder) => !folder.includes("node_modules"))
    .join(delimiter),
};
export const run = (cwd, file, args, options) =>
  execa(file, args, { cwd, env, extendEnv: false, ...options });

/** The checkout as it is now, committed or not, in a repository of its own. */
export async function copyOfCheckout() {
  const repository = createRepository();
  const listing = ["ls-files", "--cached", "--others", "--exclude-standard"];
  for (const path of (await run(root, "git", listing, { lines: true })).stdout) {
    cpSync(join(root, path), join(repository.folder, path));
  }
  repository.commit("Copy the checkout");
  return repository;
}

export async function packed() {
  const folder = scratchFolder();
  const { stdout } = await run(root, "npm", ["pack", "--silent", "--pack-destination", folder]);
  return join(folder, stdout.trim());
}

/** A repository whose last commit leaves a conflict in `cart.js`. */
export function repositoryWithConflict() {
  const work = createRepository();
  work.commit("Start the cart", { "cart.js": "export const total = 0;\n" });
  const conflict = [
    `${"<".repeat(7)} HEAD`,
    "one();",
    "=".repeat(7),
    "two();",
    `${">".repeat(7)} tax`,
    "",
  ];
  work.commit("Add tax to the total", { "cart.js": conflict.join("\n") });
  return work.folder;
}
