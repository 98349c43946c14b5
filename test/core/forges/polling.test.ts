import { expect, test } from "vitest";
import { sortChecks } from "../../../core/forges/checks.ts";
import { forgeFailure } from "../../../core/forges/failure.ts";
import { followsChecks, pauseAfterMs, pollIntervalMs } from "../../../core/forges/polling.ts";
import { changeBetween, changeOfUnseen } from "../../../core/forges/revision.ts";

const known = { head: "a", text: "t", draft: false, state: "open", tags: "", updatedAt: 10 };

test.each([
  [{}, {}, null],
  [{}, { head: "b", text: "u" }, "pushed"],
  [{}, { head: "b", updatedAt: 9 }, null],
  [{}, { text: "u" }, "edited"],
  [{}, { draft: true }, "updated"],
  [{ draft: true }, { head: "b" }, "ready"],
  [{}, { state: "merged", head: "b" }, "merged"],
  [{ state: "closed" }, {}, "reopened"],
  [{ state: "closed" }, { state: "closed", text: "u" }, null],
])("from %j to %j is %s", (before, after, name) => {
  expect(changeBetween({ ...known, ...before }, { ...known, updatedAt: 11, ...after })).toBe(name);
});

test("old work that a comment stirs is never taken for new", () => {
  expect(changeOfUnseen({ kind: "pull_request", number: 3, state: "merged" }, 9)).toBeNull();
  expect(changeOfUnseen({ kind: "issue", number: 3, state: "open" }, 9)).toBeNull();
  expect(changeOfUnseen({ kind: "pull_request", number: 3, state: "open" }, 9)).toBe("reopened");
  expect(changeOfUnseen({ kind: "pull_request", number: 10, state: "merged" }, 9)).toBe("merged");
});

test("polls slow down where webhooks work, where projects share a limit, and when told to", () => {
  expect(pollIntervalMs({ webhooksWork: false, projects: 1 })).toBe(50_000);
  expect(pollIntervalMs({ webhooksWork: true, projects: 1 })).toBe(290_000);
  expect(pollIntervalMs({ webhooksWork: false, projects: 200 })).toBe(1_190_000);
  expect(pauseAfterMs(forgeFailure("rate_limited", "", 429, 777_000))).toBe(777_000);
});

test("checks are followed until they have stayed settled, and never for ever", () => {
  const [pending, passed] = ["pending", "passed"].map((state) =>
    sortChecks([{ name: "ci", state }]),
  );
  expect(followsChecks(pending, false, 3_600_000)).toBe(true);
  expect(followsChecks(pending, false, 86_400_000)).toBe(false);
  expect(followsChecks(passed, true, 0)).toBe(true);
  expect(followsChecks(passed, false, 0)).toBe(false);
  expect(followsChecks(sortChecks([]), false, 3_600_000)).toBe(false);
});
