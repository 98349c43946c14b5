import { expect, test } from "vitest";
import { glossary, glossaryMarkdown, glossaryTopics } from "../../../core/platform/glossary.ts";

// `npm test -- --update` writes the page again.
test("the manual's glossary is the table that the console serves", async () => {
  await expect(glossaryMarkdown()).toMatchFileSnapshot("../../../docs/glossary.md");
});

test("no word has two meanings", () => {
  const terms = Object.values(glossaryTopics).flatMap(Object.keys);
  expect(terms).toEqual(Object.keys(glossary));
});
