import {
  accessSync,
  constants,
  globSync,
  mkdirSync,
  rmSync,
  statfsSync,
  writeFileSync,
} from "node:fs";
import { join, resolve } from "node:path";
import { storageLimits } from "../../../core/platform/limits.ts";
import {
  type Disk,
  type StorageFault,
  storageFaultIn,
} from "../../../core/platform/storage-fault.ts";
import { CliError } from "../../platform/terminal.ts";
import { dataFolder } from "./state.ts";

/** Every folder that takes new files, and the files that every write needs. Objects are too many to try. */
const written = ["", "/*", "/*/*", "/{d1,r2}/*/*.sqlite"].map((below) => dataFolder + below);

function tryWriting(folder: string): void {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const probe = join(folder, "probe");
  try {
    // A quota shows only in a real write.
    writeFileSync(probe, Buffer.alloc(4096));
  } finally {
    rmSync(probe, { force: true });
  }
  for (const path of globSync(written, { cwd: folder })) {
    accessSync(join(folder, path), constants.W_OK);
  }
}

/** Asked of the system, since workerd reports a disk's faults only as "internal error". */
export function readDisk(folder: string): Disk {
  let fault: StorageFault | null = null;
  try {
    tryWriting(folder);
  } catch (error) {
    fault = storageFaultIn(String((error as NodeJS.ErrnoException).code));
  }
  try {
    const { bavail, bsize } = statfsSync(folder);
    const freeBytes = bavail * bsize;
    return {
      freeBytes,
      fault: fault ?? (freeBytes < storageLimits.leastFreeBytes ? "full" : null),
    };
  } catch {
    // There is no such folder, and whoever opens it says why.
    return { freeBytes: 0, fault };
  }
}

/** Stops a start whose state folder takes no writes, or that has just failed for want of room. */
export function requireRoom(path: string, failure?: unknown): void {
  const folder = resolve(path);
  const { fault } = readDisk(folder);
  if (fault === "read_only") {
    throw new CliError(
      `${folder} is read-only, so make it and all in it writable, or use another --state.`,
    );
  }
  if (fault === "full" || storageFaultIn(String(failure)) === "full") {
    const disk = fault ? `The disk that holds ${folder}` : "A disk that Assay writes to";
    throw new CliError(`${disk} is full, so free some space and start again.`);
  }
}
