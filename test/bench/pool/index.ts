import { atMost, rounded } from "../load.ts";
import { measureLatency } from "./latency.ts";
import { measureSimulated } from "./simulated.ts";
import { measureThroughput } from "./throughput.ts";

const atLeast = (measure, value, target) => ({ measure, value, target, met: value >= target });

function throughputTargets(rows) {
  const { assay, oracle, ...peers } = Object.groupBy(rows, ({ client }) => client);
  const worst = (own) => Math.min(...own.map(({ speed }) => speed));
  const lead = rounded(worst(assay) / Math.max(...Object.values(peers).map(worst)));
  const lost = assay.reduce((sum, { gaveUp }) => sum + gaveUp, 0);
  return [
    ...assay.map((row) => atLeast(`share of the oracle's speed: ${row.provider}`, row.speed, 0.9)),
    atLeast("our worst provider against the best peer's worst", lead, 2),
    ...assay.map((row) => atMost(`refused per 100: ${row.provider}`, row.refusedPer100, 3)),
    atMost("calls lost", lost, 0),
  ];
}

function latencyTargets({ call, turn, webhook, behind }) {
  return [
    atMost(`${call.measure}, under a full batch load against idle`, call.ratio, 1.5),
    atMost(`${turn.measure}, under a full batch load against idle`, turn.ratio, 1.5),
    atMost(`call lengths for 5 calls behind another's ${behind.waiting}`, behind.callLengths, 3),
    atMost(`${webhook.measure}, while 96 calls stream against idle`, webhook.ratio, 2),
  ];
}

/** With arguments, runs only the providers whose names hold one, or `latency`, or `simulation`. */
export async function run(parts) {
  if (parts.join() === "simulation") return { simulation: measureSimulated(), targets: [] };

  const wanted = (name) => parts.length === 0 || parts.some((part) => name.includes(part));
  const onlyLatency = parts.join() === "latency";
  const throughput = onlyLatency ? [] : await measureThroughput(wanted);
  const latency = wanted("latency") ? await measureLatency() : null;
  return {
    throughput,
    latency: latency ? [latency.call, latency.turn, latency.webhook] : [],
    targets: [
      ...(throughput.length > 0 ? throughputTargets(throughput) : []),
      ...(latency ? latencyTargets(latency) : []),
    ],
  };
}
