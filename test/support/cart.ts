import { createRepository } from "./git.ts";
import { conflict } from "./job.ts";

const header = 'import { equal } from "node:assert";\nimport { test } from "node:test";\n';

export const cart = {
  "package.json": '{ "type": "module", "scripts": { "test": "node --test" } }\n',
  "cart.js": "export const total = (a, b) => a + b;\n",
  "cart.test.js": `${header}import { total } from "./cart.js";\nconsole.log("noise");\ntest("adds", () => equal(total(1, 2), 3));\n`,
};

/** A repository whose uncommitted work breaks its test, and adds a file with a conflict in it. */
export function brokenCart() {
  const repository = createRepository();
  repository.commit("Start the cart", cart);
  repository.write({
    "cart.js": "export const total = (a, b) => a - b;\n",
    ...conflict,
  });
  return repository;
}
