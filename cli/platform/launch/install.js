// Runs before anything is installed, so it imports only what Node itself has.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";

const root = fileURLToPath(new URL("../../..", import.meta.url));

/** @param {string} path */
const changedAt = (path) => statSync(root + path, { throwIfNoEntry: false })?.mtimeMs ?? 0;

if (changedAt("node_modules/.package-lock.json") < changedAt("package-lock.json")) {
  console.error("Installing dependencies…");
  const { status } = spawnSync("npm ci --include=dev --loglevel=error", {
    cwd: root,
    shell: true,
    stdio: ["ignore", 2, 2],
  });
  process.exit(status ?? 1);
}

// An install with `--ignore-scripts` has not made the engine that runs workspaces' scripts.
const scripts = "adapters/review/examine/scripts";
if (!changedAt(`${scripts}/quickjs.wasm`)) {
  process.exit(
    spawnSync(process.execPath, [`${root}${scripts}/meter.js`], { stdio: "inherit" }).status ?? 1,
  );
}
