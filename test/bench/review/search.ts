import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { execaSync } from "execa";
import { root } from "../../../cli/platform/launch/build.js";
import { createWorkspace } from "../../support/api.ts";
import { archiveOf } from "../../support/archives.ts";
import { openInspector } from "../inspector.ts";

const megabyte = 1024 * 1024;
const needle = randomUUID();

/** Assay's own source over and over, each copy made different, with one word in the last file. */
function checkoutOf(bytes) {
  const paths = execaSync("git", ["ls-files", "*.ts"], { cwd: root }).stdout.split("\n");
  const texts = paths.map((path) => readFileSync(join(root, path), "utf8"));
  const files = {};
  for (let index = 0, size = 0; size < bytes; index++) {
    const text = `// Copy ${index}\n${texts[index % paths.length]}`.repeat(3);
    files[`${Math.floor(index / paths.length)}/${paths[index % paths.length]}`] = text;
    size += text.length;
  }
  return { ...files, "zz/last.txt": `${needle}\n` };
}

/** Samples the worker's heap and buffers through its inspector, garbage included, until told to stop. */
async function watchMemory(server) {
  const inspector = await openInspector(server);
  const samples = [];
  let watching = true;
  const watched = (async () => {
    for (; watching; await sleep(10)) samples.push(await inspector.usedBytes());
  })();
  return async () => {
    watching = false;
    await watched;
    inspector.close();
    return { peakMb: Math.ceil(Math.max(...samples) / megabyte), samples: samples.length };
  };
}

const script = `export default async ({ checkout }) => {
  const { total } = await checkout.search({ text: "${needle}" });
  return { outcome: "met", summary: String(total) };
};`;

export async function searchLargeCheckout(server) {
  const api = await createWorkspace(server);
  const reads = { description: "required", checkout: "required" };
  await api.put("/practices/find", {
    definition: { title: "Find", criteria: "Search.", reads, script: { source: script } },
  });
  const archive = await archiveOf(checkoutOf(100 * megabyte));

  const stages = [];
  async function stage(name, work) {
    const stop = await watchMemory(server);
    const startedAt = performance.now();
    const result = await work();
    stages.push({ stage: name, ms: Math.round(performance.now() - startedAt), ...(await stop()) });
    return result;
  }

  const headers = { "content-type": "application/gzip" };
  const { id } = await stage("stream into R2", () => api.post("/checkouts", archive, headers));
  const { observations } = await stage("search", async () => {
    const item = { kind: "commit_range", key: "large", title: "Large", practices: ["find"] };
    const { reviewId } = await api.post("/items", { ...item, sources: { checkout: id } });
    return api.get(`/reviews/${reviewId}?wait=30`);
  });
  if (observations[0]?.summary !== "1") throw new Error("The search did not find its one hit.");
  return stages;
}
