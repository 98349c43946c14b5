import { families, randomProvider } from "../../core/models/pool/simulation/providers.ts";
import { simulate } from "../../core/models/pool/simulation/simulate.ts";
import { median, rounded } from "../load.ts";

/** No rule was tuned on these. To tune, use others. */
const firstSeed = 70_000;
const providersEach = 100;

/** The limiter alone, in simulated time, over each family of random providers. */
export function measureSimulated() {
  return Object.keys(families).map((family) => {
    const runs = Array.from({ length: providersEach }, (_, index) =>
      simulate(randomProvider(family, firstSeed + index)),
    );
    const speeds = runs.map(({ speed }) => speed);
    console.error(`simulated: ${family}`);
    return {
      family,
      medianSpeed: rounded(median(speeds)),
      worstSpeed: rounded(Math.min(...speeds)),
      slowerThanTarget: runs.filter(({ speed }) => speed < 0.9).length,
      medianRefusedPer100: rounded(median(runs.map(({ refusedPer100 }) => refusedPer100)), 1),
    };
  });
}
