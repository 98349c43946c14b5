import * as z from "zod";
import { type Gauge, readGauges } from "../../adapters/operations/gauges.ts";
import { readRoom, watchRoom } from "../../adapters/operations/room.ts";
import { roomView } from "../../core/operations/room.ts";
import { admins } from "../../core/platform/access.ts";
import type { Subject } from "../console/subject.ts";
import { deploymentOperation, operation } from "../platform/operation.ts";

function family({ name, help, samples }: Gauge): string {
  const lines = samples.map(({ value, ...labels }) => {
    const pairs = Object.entries(labels).map(([label, text]) => `${label}="${text}"`);
    return `assay_${name}${pairs.length > 0 ? `{${pairs.join()}}` : ""} ${value}\n`;
  });
  const type = name.endsWith("_total") ? "counter" : "gauge";
  return `# HELP assay_${name} ${help}\n# TYPE assay_${name} ${type}\n${lines.join("")}`;
}

const getMetrics = deploymentOperation({
  name: "getMetrics",
  method: "GET",
  path: "/metrics",
  summary: "Read the deployment's gauges, in Prometheus's text format",
  access: "operator",
  download: "text/plain",
  reply: z.instanceof(Response),
  async run({ env, db, now }) {
    const gauges = await readGauges(env, db, now);
    const headers = { "content-type": "text/plain; version=0.0.4; charset=utf-8" };
    return new Response(gauges.map(family).join(""), { headers });
  },
});

const getStorage = operation({
  name: "getStorage",
  method: "GET",
  path: "/storage",
  summary: "Read the size of the deployment's database, and when it will fill",
  access: admins,
  reply: roomView,
  run: ({ env, now }) => readRoom(env, now),
});

export const metricsSubject: Subject = {
  title: "Metrics",
  operations: [getMetrics, getStorage],
  sweep: watchRoom,
};
