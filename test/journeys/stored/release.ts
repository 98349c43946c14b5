import { symlinkSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { root } from "../../../cli/platform/launch/build.js";
import { scratchFolder } from "../../support/cli.ts";

export const release = "4bdea15";

/**
 * Starts the release's own source, on today's packages. Two of them, `fflate` and
 * `mdast-util-from-markdown`, are installed for it alone.
 */
export async function releasedServer() {
  const folder = scratchFolder();
  const archive = join(folder, "source.tar");
  await execa("git", ["archive", "--output", archive, release], { cwd: root }).catch((cause) => {
    const advice = "In a shallow clone, run `git fetch --unshallow`.";
    throw new Error(`This test needs the commit ${release}. ${advice}`, { cause });
  });
  await execa("tar", ["-xf", archive], { cwd: folder });
  symlinkSync(join(root, "node_modules"), join(folder, "node_modules"), "junction");
  return (await import(join(folder, "test/support/runtime.ts"))).startServer;
}
