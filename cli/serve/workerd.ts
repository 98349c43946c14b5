import type { ChildProcess } from "node:child_process";
import { subscribe } from "node:diagnostics_channel";
import { basename } from "node:path";
import { tether } from "../launch/tether.js";

/** Keeps each workerd that miniflare starts from outliving this process. Miniflare tells no pid. */
export function tetherWorkerd(): void {
  subscribe("child_process", (message) => {
    const child = (message as { process: ChildProcess }).process;
    child.once("spawn", () => {
      if (basename(child.spawnfile).startsWith("workerd")) tether(child, "KILL");
    });
  });
}
