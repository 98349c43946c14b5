import { describe, expect, test } from "vitest";
import { families, randomProvider } from "./simulation/providers.ts";
import { simulate } from "./simulation/simulate.ts";

const firstSeed = Number(process.env.ASSAY_TEST_SEED ?? 20_270_101);
const providersEach = 5;

/** A hidden rate, or room that comes and goes, can only be measured by meeting it. */
const refusalsAllowed = [
  [/swings/, 40],
  [/by turns|untold|Retry-After only|fixed minute/, 14],
  [/falls|shuts|429s|says overloaded|two models/, 8],
  [/./, 5],
];

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

describe.each(Object.keys(families))("random providers: %s", (family) => {
  test("every call is served, near the oracle's speed, with few refusals", () => {
    const runs = Array.from({ length: providersEach }, (_, index) => {
      const provider = randomProvider(family, firstSeed + index);
      return { ...simulate(provider), provider };
    });

    for (const { finished, speed, provider } of runs) {
      expect(finished).toBe(provider.calls);
      expect(speed).toBeGreaterThan(0.7);
    }
    expect(median(runs.map(({ speed }) => speed))).toBeGreaterThan(0.9);
    expect(median(runs.map(({ refusedPer100 }) => refusedPer100))).toBeLessThanOrEqual(
      refusalsAllowed.find(([names]) => names.test(family))[1],
    );
    if (family === "queues silently") {
      const overshoots = runs.map(({ usualLimit, provider }) => usualLimit / provider.limit);
      expect(median(overshoots)).toBeLessThan(1.3);
    }
  });
});
