// Node loads this into every process and thread under a driver, so that wired code also works, and
// is seen, in those that a test starts. They hear of the break, and report, through two files.
import { appendFileSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { performance } from "node:perf_hooks";

const rereadAfterMs = 2;
const folder = process.env.ASSAY_SWITCH;
const now = performance.now.bind(performance);
const [append, read] = [appendFileSync, readFileSync];

const reported = new Set<number>();
let state = "";
let broken = 0;
let readAt = Number.NEGATIVE_INFINITY;

function isOn(id: number): boolean {
  if (!folder) return false;

  if (now() - readAt > rereadAfterMs) {
    const latest = read(join(folder, "break"), "utf8");
    if (latest && latest !== state) {
      state = latest;
      broken = Number.parseInt(latest, 10);
      reported.clear();
    }
    readAt = now();
  }
  if (!reported.has(id)) {
    reported.add(id);
    append(join(folder, "reached"), `${id}\n`);
  }
  return id === broken;
}

Object.defineProperty(globalThis, "__assayOn", { value: isOn, configurable: true, writable: true });
