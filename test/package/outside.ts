import { cpSync } from "node:fs";
import { delimiter, join } from "node:path";
import { execa } from "execa";
import { root } from "../../cli/platform/launch/build.js";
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
