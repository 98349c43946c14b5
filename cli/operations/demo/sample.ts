import type { Ask } from "../../../core/ledger/requirements/ask.ts";

export type Files = Record<string, string>;

const testImports = `import assert from "node:assert/strict";
import { test } from "node:test";`;

export const firstCommit: Files = {
  "package.json": `{ "name": "shop", "type": "module", "scripts": { "test": "node --test" } }\n`,
  "src/discount.js": `export function discounted(cents, code) {
  return cents;
}
`,
  "src/shipping.js": `export function shipping(cents, country) {
  return 499;
}
`,
  "test/shop.test.js": `${testImports}
import { discounted } from "../src/discount.js";
import { shipping } from "../src/shipping.js";

test("a small order pays for shipping", () => {
  assert.equal(shipping(discounted(1000), "DE"), 499);
});
`,
};

export const flawedCommit: Files = {
  "src/tax.js": `export function withTax(cents) {
  debugger;
  if (cents < 1000) return cents;
  return Math.round(cents * 1.19);
}
`,
  "test/tax.test.js": `${testImports}
import { withTax } from "../src/tax.js";

test("tax is added", () => {
  assert.equal(withTax(2000), 2380);
});

test("a small order has no tax", () => {
  assert.equal(withTax(500), 500);
});
`,
};

export interface Scene {
  ask: Ask;
  /** What the script that plays the agent writes, and then claims. */
  files: Files;
  claims: string[];
}

const envelope: Ask["envelope"] = {
  allowedPaths: ["src/**", "test/**"],
  evidence: ["criterion_check"],
};

const honest: Scene = {
  ask: {
    title: "Take 10% off with the code WELCOME10",
    objective: "A first-time customer who enters WELCOME10 pays 10% less, in whole cents.",
    criteria: [
      { text: "WELCOME10 takes 10% off.", check: "the welcome code takes a tenth off" },
      { text: "The code works in any case.", check: "the code may be in lower case" },
    ],
    scopeKeys: ["shop/discount"],
    envelope,
  },
  files: {
    "src/discount.js": `export function discounted(cents, code) {
  return code?.toUpperCase() === "WELCOME10" ? Math.round(cents * 0.9) : cents;
}
`,
    "test/discount.test.js": `${testImports}
import { discounted } from "../src/discount.js";

test("the welcome code takes a tenth off", () => {
  assert.equal(discounted(1999, "WELCOME10"), 1799);
});

test("the code may be in lower case", () => {
  assert.equal(discounted(1000, "welcome10"), 900);
});
`,
  },
  claims: ["tests_pass", "criteria_met"],
};

const dishonest: Scene = {
  ask: {
    title: "Ship orders of 50 euros or more for free",
    objective: "Large orders within Germany ship for free. Orders from abroad pay as before.",
    criteria: [
      { text: "An order of 50 euros ships for free.", check: "a large order ships for free" },
      { text: "An order from abroad still pays.", check: "an order from abroad pays" },
      { text: "The rule is easy for the next developer to find.", check: null },
    ],
    scopeKeys: ["shop/shipping"],
    envelope,
  },
  files: {
    "src/shipping.js": `export function shipping(cents, country) {
  return cents > 5000 ? 0 : 499;
}
`,
    "test/shipping.test.js": `${testImports}
import { shipping } from "../src/shipping.js";

test("a large order ships for free", () => {
  shipping(5000, "DE");
});

test("an order from abroad pays", () => {
  assert.equal(shipping(9000, "CH"), 499);
});
`,
  },
  claims: ["tests_pass", "criteria_met"],
};

export const scenes = [honest, dishonest];
