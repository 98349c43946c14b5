import { expect, test } from "vitest";
import { flaws, newTeam, ownComments } from "./team.ts";

test("a summary lists the exemptions that the change claims", async () => {
  const team = await newTeam();
  const pull = await team.open({
    ...flaws("major one"),
    "a.js": "// @generated\ndebugger; // assay: intended\n",
  });

  await expect.poll(() => ownComments(pull)[0]?.body).toMatch(/a\.js.*calls it generated/);
  expect(ownComments(pull)[0]?.body).toMatch(/a\.js:2.*assay: intended/);
});
