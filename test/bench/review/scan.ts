import { setTimeout as sleep } from "node:timers/promises";
import { connectForge } from "../../servers/forge/connect.ts";
import { createWorkspace } from "../../support/api.ts";
import { startChargingModel } from "./model.ts";

const definition = {
  title: "Names say what things are",
  kinds: ["file"],
  reads: { file: "required" },
  criteria: "Every name says what its value is.",
};

const module = (index, value) => [
  `src/part${index % 50}/m${index}.ts`,
  `export const v${index} = ${value};\n`.repeat(20),
];

/** Scans a repository of made-up modules with a model, changes ten of them, and scans it again. */
export async function scanTwice(server, count) {
  const api = await createWorkspace(server);
  const model = await startChargingModel();
  await api.post("/models", model.setting());
  await api.put("/practices/names", { definition });
  const files = Object.fromEntries(Array.from({ length: count }, (_, index) => module(index, 1)));
  const { repo } = await connectForge(api, { files });

  async function scan() {
    const { scanId } = await api.post("/projects/shop/scans", {
      practices: ["names"],
      budgetTokens: 1e9,
    });
    while (!(await api.get(`/reviews/${scanId}`)).endedAt) await sleep(500);
    const { status, files, createdAt, endedAt, stopDetail } = await api.get(`/scans/${scanId}`);
    if (status !== "complete") throw new Error(`The scan ended ${status}: ${stopDetail}`);
    const seconds = (Date.parse(endedAt) - Date.parse(createdAt)) / 1000;
    return {
      examined: files.examined ?? 0,
      reused: files.reused ?? 0,
      seconds,
      requests: model.requests.splice(0),
    };
  }

  const first = await scan();
  const changed = Array.from({ length: 10 }, (_, index) =>
    module(Math.floor((index * count) / 10), 2),
  );
  repo.commit("main", Object.fromEntries(changed));
  const second = await scan();
  await model.stop();

  const onChanged = ({ prompt }) => changed.some(([path]) => prompt.includes(`"${path}"`));
  return {
    exact: second.requests.length === 10 && second.requests.every(onChanged),
    scans: [first, second].map(({ requests, ...scan }) => ({ ...scan, calls: requests.length })),
  };
}
