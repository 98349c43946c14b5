import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { expect, test } from "vitest";

const source = readFileSync(createRequire(import.meta.url).resolve("wrangler"), "utf8");

// A dry run reaches none of these, so a new Wrangler that drops one has to fail here.
test.each([
  ["a deploy keeps the secrets that it does not name", /keepVars,\s+keepSecrets: true/],
  ["a missing worker is told apart from a failure", /`Worker "\$\{scriptName\}".{0,60} not found/],
  ["a database is found by its name alone", /lookupName = dbFromConfig\.name/],
  ["`d1 create` can leave the configuration alone", /"update-config": \{\s+type: "boolean"/],
  ["a deploy creates a missing bucket", /R2Handler = class extends ProvisionResourceHandler/],
  ["a deploy creates missing queues", /QueueHandler = class extends ProvisionResourceHandler/],
  ["a deploy reports its addresses", /type: "deploy",[^}]+targets: result\.targets/],
])("in Wrangler's source, %s", (_, pattern) => {
  expect(pattern.test(source)).toBe(true);
});
