import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { enginePath, meteredEngine } from "../../adapters/review/examine/scripts/meter.js";

test("the committed engine is the packaged one, metered", async () => {
  expect(readFileSync(enginePath).equals(await meteredEngine())).toBe(true);
});
