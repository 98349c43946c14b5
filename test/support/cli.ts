import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { launcher } from "../../cli/platform/launch/build.js";

let scratch = "";

/** An empty folder that is removed when the process ends. */
export function scratchFolder() {
  if (!scratch) {
    scratch = mkdtempSync(join(tmpdir(), "assay-test-"));
    process.on("exit", () => rmSync(scratch, { recursive: true, force: true }));
  }
  return mkdtempSync(join(scratch, "f"));
}

export const loginVariables = ({ base, token }) => ({
  ASSAY_URL: new URL(base).origin,
  ASSAY_WORKSPACE: base.split("/").at(-1),
  ASSAY_TOKEN: token,
});

/** Runs the real `assay` command, signed in as `api` if given. It never rejects on an exit code. */
export function assay(args, { api, env = {}, ...options } = {}) {
  const login = api && loginVariables(api);
  return execa(process.execPath, [launcher, ...args], {
    reject: false,
    env: { XDG_CONFIG_HOME: scratchFolder(), ...login, ...env },
    ...options,
  });
}
