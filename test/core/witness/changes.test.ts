import { expect, test } from "vitest";
import { ownWords } from "../../../core/witness/door/changes.ts";

const draft = "Criterion 1: passed. It was never seen to fail.\nObserved at abc.";

test.each([
  ["an untouched draft", draft, ""],
  ["a line after it", `${draft}\nI tried it.`, "I tried it."],
  ["words before it", `Fine by me. ${draft}`, "Fine by me."],
  ["words on a drafted line", draft.replace("fail.", "fail. so I ran it"), "so I ran it"],
  ["paragraphs and a list", `${draft}\n\nOne.  Two.\n\n  - three`, "One.  Two.\n\n  - three"],
  ["a replaced draft", "No.", "No."],
])("a judge's own words are told from the draft: %s", (_, typed, own) => {
  expect(ownWords(typed, draft)).toBe(own);
});
