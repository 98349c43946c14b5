import { expect, test } from "vitest";
import { measure } from "../bench/limits/index.ts";
import { loads } from "../bench/limits/loads.ts";

test.each(Object.keys(loads))(
  "%s, ten times over, leaves room and time for others",
  async (name) => {
    const { peakMb, waitMs } = await measure(name, 10);
    expect(peakMb).toBeLessThanOrEqual(128);
    // The target is a second. This leaves room for a slower machine.
    expect(waitMs).toBeLessThan(2500);
  },
);
