import { expect, test } from "vitest";
import { draftOf } from "../../../core/ledger/requirements/ask.ts";
import { issueAt, readDrafted } from "../../../core/ledger/requirements/drafting.ts";

const paths = ["README.md", "src/", "src/Billing/", "src/cart.js", "test/"];
const words = { title: "Do", objective: "Done.", criteria: [{ text: "So.", check: "is so" }] };
const read = (more) => readDrafted(`Here:\n${JSON.stringify({ ...words, ...more })}`, paths);

test.each([
  [
    ["src/billing", "./test/"],
    ["repo/src/billing", "repo/test"],
  ],
  [["src/Billing/new/csv.js"], ["repo/src/billing"]],
  [["src/cart.js", "src/new.js"], ["repo/src"]],
  ["src/billing/**", ["repo/src/billing"]],
  [["src", "lib/made-up.js"], ["repo"]],
  [["../etc"], ["repo"]],
  [[], ["repo"]],
  [undefined, ["repo"]],
])("the scope %j is held as %j", (scope, keys) => {
  expect(draftOf(read({ scope })).words.scopeKeys).toEqual(keys);
});

test("a criterion may come bare, or with an empty check", () => {
  expect(read({ criteria: ["One.", { text: "Two.", check: " " }] }).criteria).toEqual([
    { text: "One.", check: null },
    { text: "Two.", check: null },
  ]);
});

test.each([{ criteria: [] }, { criteria: [{ check: "x" }] }, { title: "" }, { objective: 3 }])(
  "an answer with %j is refused",
  (fault) => expect(read(fault).code).toBe("draft_unreadable"),
);

test.each([
  ["https://github.com/Acme/Shop/issues/41", "https://github.com/acme/shop"],
  ["https://github.com/acme/shop/issues/41/?a=b#issuecomment-1", "https://github.com/acme/shop"],
  ["https://gitlab.com/a/b/shop/-/work_items/41", "https://gitlab.com/a/b/shop"],
  ["https://github.com/acme/shop/pull/41", undefined],
  ["https://github.com/acme/shop/issues", undefined],
  ["41", undefined],
])("%s is an issue of %s", (address, repository) => {
  expect(issueAt(address)).toEqual(repository ? { repository, number: 41 } : null);
});
