import * as fc from "fast-check";
import { expect, test } from "vitest";
import { readWordings } from "../../../../core/review/feedback/composer.ts";
import { readDispute } from "../../../../core/review/feedback/dispute.ts";
import { noteTextOf, spliceBetween } from "../../../../core/review/feedback/wording.ts";

test.each([
  ["/assay wrong it is a fixture", { number: null, reason: "it is a fixture" }],
  ["Thanks!\r\n\r\n /Assay  Wrong: a2, on purpose\r\n", { number: 2, reason: "on purpose" }],
  ["> quoted note\n\n/assay wrong A12", { number: 12, reason: "" }],
  ["/assay wrong a11y rules differ here", { number: null, reason: "a11y rules differ here" }],
  ["> /assay wrong quoted", null],
  ["```\n/assay wrong in code\n```", null],
  ["You could say /assay wrong here", null],
  ["/assay wrongly", null],
])("%j reads as %j", (body, command) => {
  expect(readDispute(body)).toEqual(command);
});

test("a note that is stored as its difference from the text reads as it was written", async () => {
  const words = fc.string({ unit: fc.constantFrom("a", "b", "\n", "😀", "😁") });
  await fc.assert(
    fc.property(words, words, (text, note) => {
      const noteSplice = JSON.parse(JSON.stringify(spliceBetween(text, note)));
      expect(noteTextOf({ text, noteSplice })).toBe(note);
    }),
  );
  expect(spliceBetween("Title, quote, advice", "Title, advice")).toEqual([7, 14, ""]);
  expect(noteTextOf({ text: "Text", noteText: "Written out" })).toBe("Written out");
});

const draft = { id: "p1", message: "See line 4 of the guide.", guidance: "", quote: "run()" };
const read = (piece) =>
  readWordings([draft], `\`\`\`json\n${JSON.stringify({ pieces: [piece] })}\n\`\`\``);

test("a model's answer gives words, and nothing else", () => {
  const piece = {
    id: "p1",
    message: "Line 4 of the `guide` says so.",
    path: "x.ts",
    severity: "critical",
  };
  expect(read(piece)).toEqual({ words: { p1: { message: piece.message } }, faults: [] });
});

test.each([
  { id: "p1", message: "It is on line 99." },
  { id: "p1", message: "Also in src/other.ts:3" },
  { id: "p1", message: "Fine.", suggestion: "Read https://e.test/now" },
  { id: "p1", message: "x".repeat(1001) },
  { id: "p2", message: "A piece of its own." },
])("words that point somewhere new, or do not fit, are sent back: %#", (piece) => {
  expect(read(piece)).toEqual({ words: {}, faults: [expect.stringContaining("p1")] });
});
