import { atMost } from "../load.ts";
import { measureLatency } from "./latency.ts";
import { providers } from "./providers.ts";
import { measureSimulated } from "./simulated.ts";
import { measureThroughput } from "./throughput.ts";

const atLeast = (measure, value, target) => ({ measure, value, target, met: value >= target });

function throughputTargets(rows) {
  const assay = rows.filter(({ client }) => client === "assay");
  const lost = assay.reduce((sum, { gaveUp }) => sum + gaveUp, 0);
  return [
    ...assay.map((row) => atLeast(`share of the oracle's speed: ${row.provider}`, row.speed, 0.9)),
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

function simulationTargets(rows) {
  const least = (name) => Math.min(...rows.map((row) => row[name]));
  return [
    atLeast("simulated: the lowest median speed of any family", least("medianSpeed"), 0.9),
    atLeast("simulated: the worst speed of any provider", least("worstSpeed"), 0.7),
  ];
}

const llamaTarget = ({ slots, speed }) =>
  atLeast(`llama.cpp with --parallel ${slots}: share of the best fixed setting`, speed, 0.9);

/**
 * With arguments, runs only the providers whose names hold one, `latency` or `simulation`. `llama`
 * installs a real server, so it runs only when named.
 */
export async function run(parts) {
  const wanted = (name) => parts.length === 0 || parts.some((part) => name.includes(part));
  const result = { targets: [] };
  if (Object.keys(providers).some(wanted)) {
    result.throughput = await measureThroughput(wanted);
    result.targets.push(...throughputTargets(result.throughput));
  }
  if (wanted("latency")) {
    const latency = await measureLatency();
    result.latency = [latency.call, latency.turn, latency.webhook];
    result.targets.push(...latencyTargets(latency));
  }
  if (wanted("simulation")) {
    result.simulation = measureSimulated();
    result.targets.push(...simulationTargets(result.simulation));
  }
  if (parts.includes("llama")) {
    const { measureLlama } = await import("./llama.ts");
    result.llama = await measureLlama();
    result.targets.push(...result.llama.map(llamaTarget));
  }
  return result;
}
