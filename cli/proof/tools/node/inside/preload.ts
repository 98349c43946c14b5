// Node loads this into every process and thread under a driver, so that wired code also works, and
// is seen, in those that a test starts. They hear of the break, and report, through two files.
import childProcess from "node:child_process";
import { appendFileSync, readFileSync } from "node:fs";
import { syncBuiltinESMExports } from "node:module";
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

/** A process that is given an environment of its own must load this too. */
function withSwitch(env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const preload = `--require ${JSON.stringify(__filename)}`;
  const options = env.NODE_OPTIONS ?? "";
  const NODE_OPTIONS = options.includes(preload) ? options : `${preload} ${options}`;
  return { ...env, NODE_OPTIONS, ASSAY_SWITCH: env.ASSAY_SWITCH ?? folder };
}

for (const name of ["spawnSync", "execSync", "execFileSync"] as const) {
  const usual = childProcess[name] as (...given: unknown[]) => never;
  childProcess[name] = (...given: unknown[]) =>
    usual(
      ...given.map((each) => {
        const { env } = (each ?? {}) as childProcess.SpawnOptions;
        return env ? { ...(each as object), env: withSwitch(env) } : each;
      }),
    );
}
syncBuiltinESMExports();

const { prototype } = childProcess.ChildProcess;
const usualSpawn = Reflect.get(prototype, "spawn");
Reflect.set(prototype, "spawn", function (this: unknown, options: { envPairs?: string[] }) {
  const env = Object.fromEntries(options.envPairs?.map((pair) => pair.split(/(?<=.)=(.*)/s)) ?? []);
  const envPairs = Object.entries(withSwitch(env)).map((pair) => pair.join("="));
  return usualSpawn.call(this, { ...options, envPairs });
});
