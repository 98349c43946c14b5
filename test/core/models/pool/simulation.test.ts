import { describe, expect, test } from "vitest";
import { families, randomProvider } from "./simulation/providers.ts";
import { simulate } from "./simulation/simulate.ts";

const firstSeed = Number(process.env.ASSAY_TEST_SEED ?? 20_270_101);
const providersEach = 11;

/** A provider that hides a rate limit can only be measured by meeting it, which costs refusals. */
const refusalsAllowed = {
  "capacity falls and returns": 4,
  "shuts for a while": 5,
  "token bucket, untold": 8,
  "token bucket, Retry-After only": 8,
};

const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

describe.each(Object.keys(families))("random providers: %s", (family) => {
  test("every call is served, near the oracle's speed, with few refusals", () => {
    const runs = Array.from({ length: providersEach }, (_, index) => {
      const provider = randomProvider(family, firstSeed + index);
      return { ...simulate(provider), provider };
    });

    for (const { finished, speed, provider } of runs) {
      expect(finished).toBe(provider.calls);
      expect(speed).toBeGreaterThan(0.6);
    }
    expect(median(runs.map(({ speed }) => speed))).toBeGreaterThan(0.9);
    expect(median(runs.map(({ refusedPer100 }) => refusedPer100))).toBeLessThanOrEqual(
      refusalsAllowed[family] ?? 3,
    );
    if (family === "queues silently") {
      const overshoots = runs.map(({ usualLimit, provider }) => usualLimit / provider.limit);
      expect(median(overshoots)).toBeLessThan(1.3);
    }
  });
});
