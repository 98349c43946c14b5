const { spawnSync } = require("node:child_process");
const { existsSync, readdirSync, rmSync } = require("node:fs");
const { join } = require("node:path");
const { root } = require("./bundle.cjs");

/** @type {Record<string, string>} */
const optional = require(join(root, "package.json")).optionalDependencies;
const serverPackages = Object.keys(optional).filter((name) => !name.startsWith("node-"));

/** More than half of each is source maps, which nothing needs in order to run. */
const mappedPackages = [
  "@modelcontextprotocol/server",
  "@modelcontextprotocol/core",
  "markdown-it",
];

/** @param {string} name */
function folderOf(name) {
  return require.resolve
    .paths(name)
    ?.map((folder) => join(folder, name))
    .find((folder) => existsSync(join(folder, "package.json")));
}

/** The optional packages that serving and deploying need, and that this install lacks. */
function missingServerPackages() {
  return serverPackages.filter((name) => !folderOf(name));
}

function dropSourceMaps() {
  for (const folder of mappedPackages.flatMap((name) => folderOf(name) ?? [])) {
    const paths = readdirSync(folder, { recursive: true, encoding: "utf8" });
    for (const path of paths.filter((name) => name.endsWith(".map"))) {
      try {
        rmSync(join(folder, path));
      } catch {
        // A store of packages may be read-only, and the install is sound without this.
      }
    }
  }
}

/**
 * npm passes over an optional package that asks for a newer Node than npm's own, although Assay
 * brings that Node. So an install that has only some of them gets the rest, in `cli/node_modules`.
 */
function completeInstall() {
  const missing = missingServerPackages();
  if (missing.length === 0) return;
  if (missing.length === serverPackages.length) return dropSourceMaps();

  const only = "--prefix=. --global=false --no-save --no-package-lock --ignore-scripts";
  const packages = missing.map((name) => `${name}@${optional[name]}`).join(" ");
  spawnSync(`npm install ${only} --loglevel=error ${packages}`, {
    cwd: join(root, "cli"),
    shell: true,
    stdio: "inherit",
  });
}

if (require.main === module) completeInstall();

module.exports = { missingServerPackages };
