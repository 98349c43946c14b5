import { existsSync } from "node:fs";
import { mkdir, rename, rm, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { execa } from "execa";
import { downloadAsGguf, modelName } from "./weights.ts";

const build = "9222";
const folder = join(tmpdir(), `assay-llama-${build}`);
const programs = process.env.ASSAY_LLAMA_BIN ?? join(folder, "conda", "bin");
const weights = join(folder, "model.gguf");

/** Installs llama.cpp and the model, unless an earlier run left them. */
export async function installLlama() {
  await mkdir(folder, { recursive: true });
  if (!process.env.ASSAY_LLAMA_BIN && !existsSync(join(programs, "llama-server"))) {
    const prefix = join(folder, "conda");
    await execa`micromamba create --yes --quiet --prefix ${prefix} --channel conda-forge llama.cpp=${build}=cpu*`;
  }
  if (existsSync(weights)) return;

  const [full, small] = ["full", "small"].map((size) => `${weights}.${process.pid}.${size}`);
  await writeFile(full, await downloadAsGguf());
  await execa`${join(programs, "llama-quantize")} ${full} ${small} Q8_0`;
  await rename(small, weights);
  await rm(full);
}

/** A real llama.cpp on loopback. It always takes the likeliest token. */
export async function startLlama({ contextTokens = 8192, slots = 1, apiKey = "llama-key" } = {}) {
  await installLlama();
  const flags = {
    "--model": weights,
    "--alias": modelName,
    "--host": "127.0.0.1",
    "--port": 0,
    "--api-key": apiKey,
    "--ctx-size": contextTokens * slots,
    "--parallel": slots,
    "--temp": 0,
    // Threads that share a core spin while they wait for each other.
    "--threads": 1,
  };
  const server = execa(join(programs, "llama-server"), Object.entries(flags).flat().map(String), {
    all: true,
    reject: false,
  });

  for await (const line of createInterface(server.all)) {
    const [, origin] = line.match(/server is listening on (http:\S+)/) ?? [];
    if (!origin) continue;

    server.all.resume();
    const stop = () => server.kill("SIGKILL") && server;
    return { baseUrl: `${origin}/v1`, model: modelName, apiKey, stop };
  }
  throw new Error(`llama-server did not start:\n${(await server).all}`);
}
