import * as fc from "fast-check";
import { expect, test } from "vitest";
import { asksForReview } from "../../../../core/forges/talk.ts";
import { joinWindow } from "../../../../core/review/intake/window.ts";

const settings = { quietWindowMs: 120_000, quietWindowCapMs: 600_000 };
const join = (window, name, receivedAt, given = settings) =>
  joinWindow(window, { name, fresh: false }, { eventId: `e${receivedAt}`, receivedAt }, given);

test("a window closes two minutes after its newest event, and never later than its cap", async () => {
  await fc.assert(
    fc.property(fc.array(fc.nat(119_000), { minLength: 1, maxLength: 30 }), (gaps) => {
      let window = join(null, "opened", 0);
      let now = 0;
      for (const gap of gaps) {
        now += gap;
        window = join(window, "pushed", now);
      }
      expect(window.closesAt).toBe(Math.min(now + 120_000, 600_000));
      expect(window.occasions.map(({ name }) => name)).toEqual(["opened", "pushed"]);
    }),
  );
});

test.each(["requested", "merged", "closed", "submitted"])("%s never waits", (name) => {
  const closed = join(join(null, "pushed", 0), name, 5);
  expect(closed.closesAt).toBe(5);
  expect(join(closed, "edited", 6).closesAt).toBe(6);
});

test("either setting at zero means no wait", () => {
  expect(join(null, "opened", 7, { ...settings, quietWindowMs: 0 }).closesAt).toBe(7);
  expect(join(null, "opened", 7, { ...settings, quietWindowCapMs: 0 }).closesAt).toBe(7);
});

test.each([
  ["/assay review", false, { force: false }],
  ["  /Assay  review force\r\nplease", false, { force: true }],
  ["/assay review --force", false, { force: true }],
  ["/assay review", true, null],
  ["> /assay review", false, null],
  ["Type /assay review to ask", false, null],
  ["/assay reviewers", false, null],
])("the comment %j (from a bot: %s) asks for %j", (body, bot, asked) => {
  expect(asksForReview({ body, author: { id: "1", login: "author", bot } })).toEqual(asked);
});
