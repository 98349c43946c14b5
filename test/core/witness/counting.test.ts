import { expect, test } from "vitest";
import { countChecks } from "../../../core/witness/counting.ts";

const named = (text) =>
  text.split(", ").map((one) => ({ name: one.split(" ")[0], state: one.split(" ")[1] }));

test.each([
  [[], [], "ci pending", "unit passed, gpu pending", "ci pending, unit passed, gpu pending"],
  [[], ["gpu"], "ci pending", "unit passed, gpu pending", "unit passed"],
  [[], ["g*"], "ci pending", "unit failed, gpu pending", "unit failed"],
  [[], ["gpu"], "ci failed", "unit passed, gpu failed", "unit passed"],
  [[], ["gpu"], "ci failed", "unit passed, gpu passed", "ci failed, unit passed"],
  [["unit"], [], "ci pending", "unit passed, gpu pending", "unit passed"],
  [["unit", "e2e"], [], "ci passed", "unit passed", "unit passed, e2e pending"],
  [["ci"], [], "ci failed", "unit failed", "ci failed"],
])("requiring %j and ignoring %j, of %s with %s", (required, ignored, runs, checks, counted) => {
  const choice = { requiredChecks: required, ignoredChecks: ignored };
  expect(countChecks(named(runs), named(checks), choice).ci).toEqual(named(counted));
});
