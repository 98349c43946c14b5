import { execa } from "execa";
import { root } from "../../cli/platform/launch/build.js";

/**
 * Runs Node, which dies if what the program keeps outgrows the heap. Marking that runs beside the
 * program also keeps the garbage made meanwhile, and more of it on a busy machine, so it is off.
 */
export function nodeWithHeap(megabytes, args) {
  const flags = [`--max-old-space-size=${megabytes}`, "--no-incremental-marking"];
  return execa(process.execPath, [...flags, "--single-threaded-gc", ...args], { cwd: root });
}
