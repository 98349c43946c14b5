import { expect, test } from "vitest";
import { Slot } from "../../../workers/console/routing/page.ts";
import { insertsOf, pagesOf } from "../../../workers/console/subject.ts";

const [panels, elsewhere] = [new Slot(), new Slot()];
const owner = { pages: [{ path: "/p", access: ["admin"], slots: [panels], forms: { save: {} } }] };
const inserting = (slot, form) => ({
  inserts: [slot.insert({ render: async (_, shown) => `${form} ${shown}`, forms: { [form]: {} } })],
});

test("a page gets the panels and forms that are inserted in its own slots", async () => {
  const subjects = [owner, inserting(panels, "waive"), inserting(elsewhere, "allow")];
  expect(Object.keys(pagesOf(subjects)[0].forms)).toEqual(["save", "waive"]);
  expect(await panels.fill({ site: { inserts: insertsOf(subjects) } }, "R-1")).toEqual([
    "waive R-1",
  ]);
});

test("an inserted form cannot take the place of the page's own", () => {
  expect(() => pagesOf([owner, inserting(panels, "save")])).toThrow("two forms named save");
});
