import { expect, test } from "vitest";
import { sizesOf } from "../../../core/models/model.ts";
import { outputTokensFor, roomAfterCut, wasCutToFit } from "../../../core/models/size.ts";

const code = "12+  const total = price * count;\n";

function promptOf(tokens, maxOutputTokens = 25_000, line = code) {
  const text = line.repeat((tokens * 3.5) / Buffer.byteLength(line));
  return { system: "", messages: [{ role: "user", text }], maxOutputTokens };
}

test.each([
  [20_000, 4096, true, code],
  [6000, 4096, true, code],
  [20_000, 3317, true, code],
  [20_000, 9000, true, code],
  [20_000, 64, true, code],
  [4500, 4096, false, code],
  [20_000, 13_000, false, code],
  [20_000, 5000, false, `12+${" ".repeat(80)}end\n`],
  [20_000, 7000, false, "Проверка выполняется перед каждым сохранением документа.\n"],
])(
  "a prompt of about %i tokens, metered at %i, was cut to fit: %s",
  (likely, metered, cut, line) => {
    expect(wasCutToFit(promptOf(likely, 100, line), metered)).toBe(cut);
  },
);

test("an answer's room keeps to the setting, and to what the context has left", () => {
  expect(outputTokensFor(sizesOf(128_000), promptOf(1000))).toBe(25_000);
  expect(outputTokensFor(sizesOf(128_000, 2000), promptOf(1000))).toBe(2000);
  expect(outputTokensFor(sizesOf(16_000), promptOf(6000))).toBeCloseTo(9000, -2);
});

test.each([
  ["by default", sizesOf(128_000), 25_000, 25_000, 64_000],
  ["in a small context", sizesOf(32_000), 8000, 8000, 64_000],
  ["a second time", sizesOf(128_000), 64_000, 64_000, null],
  ["past a setting", sizesOf(128_000, 25_000), 25_000, 25_000, null],
  ["past the server's own limit", sizesOf(128_000), 25_000, 16_384, null],
])("raising the room after a cut, %s", (_when, model, asked, outputTokens, raised) => {
  const cut = { status: "truncated", usage: { known: true, outputTokens } };
  expect(roomAfterCut(model, promptOf(1000, asked), cut)).toBe(raised);
});
