import { expect, test } from "vitest";
import { contextLimits } from "../../core/platform/limits.ts";
import { atOnce } from "../../core/platform/steps.ts";
import { outlining } from "../../core/platform/syntax/outline.ts";
import { nodeWithHeap } from "../support/heap.ts";
import { cpuMs } from "./cpu.ts";

const textBytes = 30_000;
const microsecondsPerByte = 25;
const units = ["(", "a.", "/* ", "a<", "`${", '"', "a=>", "{ ]", "if a:\n ", "<a>", 'r#"', "A<B> "];

test.each(["tsx", "py", "go", "rs", "java"])(
  "an outline of .%s takes linear time",
  async (type) => {
    for (const unit of units) {
      const steps = await outlining(`a.${type}`, unit.repeat(textBytes / unit.length));
      expect(
        cpuMs(() => atOnce(steps)),
        unit,
      ).toBeLessThan((textBytes * microsecondsPerByte) / 1000);
    }
  },
);

test.each([
  "every name is declared and used everywhere",
  "no name is used twice",
  "the lines are empty",
])("context takes under 48 MB and 15 s in 50,000 files where %s", async (shape) => {
  const { stdout } = await nodeWithHeap(48, ["test/bounds/crowded-checkout.ts", shape]);
  const { added, cpuMs } = JSON.parse(stdout);
  expect(added).toBeGreaterThan(0);
  expect(added).toBeLessThanOrEqual(contextLimits.characters);
  expect(cpuMs).toBeLessThan(15_000);
});
