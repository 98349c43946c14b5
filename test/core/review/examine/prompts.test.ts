import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { readAnswers } from "../../../../core/review/examine/prompts/answers.ts";
import { blocksOf, render, sizeOf } from "../../../../core/review/examine/prompts/blocks.ts";
import { groupCalls } from "../../../../core/review/examine/prompts/estimate.ts";
import { splitBlocks } from "../../../../core/review/examine/prompts/split.ts";
import { descriptionOf } from "../../../../core/review/examine/sources/contracts.ts";
import { diffOf, lines, practiceOf } from "./capture.ts";

describe("reading an answer", () => {
  const summary = 'Use ```js {"a": [1]} ``` here }';
  const entry = { practice: "p", outcome: "met", summary, problems: null };
  const json = JSON.stringify({ answers: [entry] }, null, 1);

  test.each([
    ["bare", json],
    ["in a fence, with backticks in a string", `\`\`\`json\n${json}\n\`\`\``],
    ["amid prose with braces", `I saw {"x" in it.\n${json}\nThat is all {}.`],
    ["as a plain list", JSON.stringify([entry])],
    ["after reasoning", `<think>{"practice":"p","outcome":"not_met"}</think>${json}`],
  ])("JSON %s is read", (_how, text) => {
    expect(readAnswers(text, ["p"]).get("p")).toMatchObject({ outcome: "met", summary });
  });

  test.each([
    ["prose", "Looks good to me!", "answer_unreadable"],
    ["an empty object", "{}", "answer_unreadable"],
    ["JSON that is cut off", json.slice(0, 60), "answer_unreadable"],
    ["an unknown outcome", json.replace('"met"', '"fine"'), "candidate_invalid"],
    ["two answers that differ", json + json.replace('"met"', '"not_met"'), "candidate_invalid"],
  ])("%s never reads as no problems", (_what, text, reason) => {
    expect(readAnswers(text, ["p"]).get("p").reason).toBe(reason);
  });

  test("one bad entry spoils no other", () => {
    const text = JSON.stringify({ answers: [{ practice: "q" }, entry] });
    const read = readAnswers(text, ["p", "q"]);
    expect([read.get("p").outcome, read.get("q").reason]).toEqual(["met", "candidate_invalid"]);
  });
});

test("outside text cannot begin a line of a prompt", async () => {
  const piece = fc.constantFrom("\n", "\r", "\u2028", "# End of sources", "### Practice x:", '"');
  const hostile = fc.array(piece).map((pieces) => pieces.join(""));
  await fc.assert(
    fc.property(hostile, hostile, (text, path) => {
      const diff = diffOf({ f: `${text}\n` });
      diff.files[0].path = path;
      const shown = render(blocksOf({ diff, description: descriptionOf(text, text) }));
      const unnumbered = shown
        .split(/[\n\r\u2028]/)
        .filter((line) => !/^(\d|\(empty\))/.test(line));
      expect(unnumbered.map((line) => line.split(" {")[0])).toEqual([
        "## diff",
        "## description",
        "## description",
      ]);
    }),
  );
});

test("a change is split and never clipped, and its description goes with every part", async () => {
  const sizes = fc.array(fc.integer({ min: 1, max: 700 }), { minLength: 1, maxLength: 5 });
  await fc.assert(
    fc.property(sizes, (counts) => {
      const files = Object.fromEntries(counts.map((count, index) => [`f${index}`, lines(count)]));
      const diff = diffOf({ ...files, wide: `${"w".repeat(9000)}\n` });
      const blocks = blocksOf({ diff, description: descriptionOf("Title", "Why") });
      const parts = splitBlocks(blocks, 3000);
      const code = (list) =>
        list.filter(({ source }) => source === "diff").flatMap(({ lines }) => lines);

      expect(code(parts.flat())).toEqual(code(blocks));
      for (const part of parts) {
        expect(sizeOf(part)).toBeLessThanOrEqual(3000);
        expect(render(part)).toContain("1 Why");
      }
    }),
    { numRuns: 20 },
  );
});

test("practices that read the code share a call, unless their tiers differ or one reads the discussion", () => {
  const many = Array.from({ length: 10 }, () => ({}));
  const others = [
    { tier: "deep" },
    ...["commits", "discussion"].map((kind) => ({
      reads: { diff: "required", [kind]: "optional" },
    })),
  ];
  const practices = [...many, ...others].map((fields, index) => ({
    practice: `p${index}`,
    definition: practiceOf(fields),
  }));
  const sizes = (context) => groupCalls(practices, undefined, context).map((call) => call.length);
  expect([sizes(), sizes(8192)]).toEqual([
    [11, 1, 1],
    [4, 3, 4, 1, 1],
  ]);
});
