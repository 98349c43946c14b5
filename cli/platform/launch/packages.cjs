const { spawnSync } = require("node:child_process");
const { existsSync } = require("node:fs");
const { join } = require("node:path");
const { root } = require("./bundle.cjs");

/** @type {Record<string, string>} */
const optional = require(join(root, "package.json")).optionalDependencies;
const serverPackages = Object.keys(optional).filter((name) => !name.startsWith("node-"));

/** The optional packages that serving and deploying need, and that this install lacks. */
function missingServerPackages() {
  return serverPackages.filter(
    (name) =>
      !require.resolve
        .paths(name)
        ?.some((folder) => existsSync(join(folder, name, "package.json"))),
  );
}

/**
 * npm passes over an optional package that asks for a newer Node than npm's own, although Assay
 * brings that Node. So an install that has only some of them gets the rest, in `cli/node_modules`.
 */
function completeInstall() {
  const missing = missingServerPackages();
  if (missing.length === 0 || missing.length === serverPackages.length) return;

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
