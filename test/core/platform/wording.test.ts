import { expect, test } from "vitest";
import { backoffMs } from "../../../core/platform/time.ts";
import { cite, clip, counted, dollars, duration, shorten } from "../../../core/platform/wording.ts";

test.each([
  [counted(1, "file"), "1 file"],
  [counted(0, "file"), "0 files"],
  [counted(2, "criterion", "criteria"), "2 criteria"],
  [dollars(1234.567), "$1,234.57"],
  [dollars(0.00312), "$0.0031"],
  [dollars(0.000012, { exact: true }), "$0.000012"],
  [duration(3600), "1 hour"],
  [duration(5400), "90 minutes"],
  [duration(5400, { rough: true }), "2 hours"],
  [cite({ path: "a.ts", startLine: 3 }), "a.ts:3"],
  [cite({ path: "a.ts", startLine: 3, endLine: 5 }), "a.ts:3-5"],
  [cite({ path: "a.ts", startLine: 0, endLine: 0 }), "a.ts"],
])("%s is how Assay says it", (said, expected) => {
  expect(said).toBe(expected);
});

test("text is never cut inside a character", () => {
  expect(clip("ab😀", 3)).toBe("ab");
  expect(shorten("ab😀c", 4)).toBe("ab…");
  expect(shorten("ab😀", 4)).toBe("ab😀");
});

test("a backoff grows to its longest wait and stays there", () => {
  const waits = [0, 1, 2, 5000].map((earlier) => backoffMs(earlier, { firstMs: 3, longestMs: 10 }));
  expect(waits).toEqual([3, 6, 10, 10]);
});
