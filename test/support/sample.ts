/** The repository that the README and the guides show. */
const firstTest = `import assert from "node:assert/strict";
import { test } from "node:test";
import { shipping } from "../src/shipping.js";

test("a small order pays for shipping", () => assert.equal(shipping(1000), 499));
`;

export const before = {
  "package.json": JSON.stringify({ type: "module", scripts: { test: "node --test" } }),
  "src/shipping.js": "export function shipping(cents) {\n  return 499;\n}\n",
  "test/shipping.test.js": firstTest,
};

export const change = {
  "src/shipping.js":
    "export function shipping(cents) {\n  if (cents > 5000) return 0;\n  return 499;\n}\n",
  "src/rates.js": `import { Agent } from "node:https";

export const carrier = new Agent({ rejectUnauthorized: false });
`,
  "test/shipping.test.js": `${firstTest}
test("a large order ships for free", () => assert.equal(shipping(9000), 0));
`,
};
