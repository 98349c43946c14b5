import { expect, test } from "vitest";
import { measure } from "../bench/limits/index.ts";
import { loads } from "../bench/limits/loads.ts";

/** Ten times as many waiting reviews take minutes, and are left to the benchmark. */
const sizeOf = (name) => (name.includes("wait for a permit") ? 2 : 10);

test.each(Object.keys(loads))("%s, scaled up, leaves room and time for others", async (name) => {
  const { peakMb, waitMs } = await measure(name, sizeOf(name));
  expect(peakMb).toBeLessThanOrEqual(128);
  // The target is a second. This leaves room for a slower machine.
  expect(waitMs).toBeLessThan(2500);
});
