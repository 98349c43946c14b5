import { readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cachedBuild, root, textLoaders } from "../../platform/launch/build.js";

const workerSources = ["workers", "durable-objects", "adapters", "core"];

interface WorkerModule {
  type: "ESModule" | "CompiledWasm";
  path: string;
}

/** The worker as workerd loads it, its entry first. Wrangler's own bundling takes ten times as long. */
export async function bundleWorker(
  entry = "workers/index.ts",
): Promise<{ modulesRoot: string; modules: WorkerModule[] }> {
  const name = entry.replaceAll(/\W/g, "_");
  const folder = await cachedBuild(name, [...workerSources, join(entry, "..")], async (outdir) => {
    const { build } = await import("esbuild");
    await build({
      absWorkingDir: root,
      entryPoints: { worker: entry },
      outdir,
      bundle: true,
      format: "esm",
      target: "es2024",
      conditions: ["workerd", "worker", "browser"],
      external: ["cloudflare:*", "node:*"],
      // Where an install on an old Node puts what npm passed over.
      nodePaths: [join(root, "cli/node_modules")],
      loader: { ...textLoaders, ".wasm": "copy" },
      // Named here as well, because esbuild reads no tsconfig.json inside `node_modules`.
      jsx: "automatic",
      jsxImportSource: "hono/jsx",
    });
  });

  const wasm = readdirSync(folder).filter((file) => file.endsWith(".wasm"));
  const modules: WorkerModule[] = [
    { type: "ESModule", path: join(folder, "worker.js") },
    ...wasm.map((file) => ({ type: "CompiledWasm" as const, path: join(folder, file) })),
  ];
  return { modulesRoot: folder, modules };
}

/** The bindings of `wrangler.toml`, as miniflare takes them. Cached: Wrangler is slow to load. */
export async function workerOptions(): Promise<Record<string, unknown>> {
  const folder = await cachedBuild("bindings", ["wrangler.toml"], async (draft) => {
    const { unstable_getMiniflareWorkerOptions } = await import("wrangler");
    const read = unstable_getMiniflareWorkerOptions(join(root, "wrangler.toml"));
    const { modulesRules, bindings, ...options } = read.workerOptions;
    writeFileSync(join(draft, "options.json"), JSON.stringify(options));
  });
  return JSON.parse(readFileSync(join(folder, "options.json"), "utf8"));
}
