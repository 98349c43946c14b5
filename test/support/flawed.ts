import { startModelServer } from "../servers/model.ts";
import { answerReviews } from "./answers.ts";

const query = 'const rows = db.query("select * from orders where id = " + request.id);';

/** A change with two problems: one that a script finds, and one that the test model reports. */
export function flawedFiles(version = 0) {
  const source = ["export function find(db, request) {", `  ${query}`, "  return rows;", "}"];
  const test = ['import { test } from "node:test";', "", 'test.only("finds an order", () => {});'];
  return {
    "src/orders.js": [...source, `export const version = ${version};`, ""].join("\n"),
    "test/orders.test.js": [...test, ""].join("\n"),
  };
}

/** Where the notes on `flawedFiles` belong. */
export const flawedLines = ["src/orders.js:2", "test/orders.test.js:3"];

export const findsTheFlaw = answerReviews({
  "input-stays-data": [{ quote: query, path: "src/orders.js", line: 2, severity: "major" }],
});

/** Gives a workspace a model that reports the flaw in `flawedFiles`. */
export async function addReviewingModel(api, answer = findsTheFlaw, setting = {}) {
  const model = await startModelServer({ answer });
  await api.post("/models", model.setting(setting));
  return model;
}

export const placesOf = (notes) => notes.map(({ path, line }) => `${path}:${line}`).sort();
