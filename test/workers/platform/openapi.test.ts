import { beforeAll, expect, inject, test } from "vitest";
import { apiClient } from "../../support/api.ts";
import { newWorkspace } from "../../support/workspace.ts";

let document = null;
let operations = {};

beforeAll(async () => {
  document = await apiClient(inject("server").url).get("/openapi.json");
  const all = Object.values(document.paths).flatMap(Object.values);
  operations = Object.fromEntries(all.map((one) => [one.operationId, one]));
});

const fieldsOf = (name) =>
  operations[name].requestBody.content["application/json"].schema.properties;

test("no pattern carries a flag or a Unicode property", () => {
  const patterns = [];
  JSON.stringify(document, (key, value) => {
    if (key === "pattern") patterns.push(value);
    return value;
  });

  expect(patterns.filter((pattern) => /\/[a-z]+$|\\p\{/i.test(pattern))).toEqual([]);
  const oneLine = new RegExp(fieldsOf("publishComment").key.pattern, "u");
  expect(["clé", "a\nb"].map((key) => oneLine.test(key))).toEqual([true, false]);
});

test("a named shape may be null only where the reply may", () => {
  const { Requirement, Review } = document.components.schemas;
  expect(Requirement.properties.attempt.anyOf).toEqual([
    { $ref: "#/components/schemas/Attempt" },
    { type: "null" },
  ]);
  expect(Review.type).toBe("object");
});

test("whole numbers have their range, and a body is required if it has a required field", () => {
  expect(fieldsOf("publishComment").number.maximum).toBe(Number.MAX_SAFE_INTEGER);
  expect(operations.createMember.requestBody.required).toBe(true);
  expect(operations.claimRequirement.requestBody.required).toBe(false);
});

test("replies that are not plain JSON have their own status and media types", () => {
  const { exportSarif, downloadEvidence, listenForWork, finishGithubApp } = operations;
  expect(Object.values(exportSarif.responses[200].content)).toEqual([
    { schema: { type: "object" } },
  ]);
  expect(Object.keys(downloadEvidence.responses[200].content)).toContain("image/*");
  expect(Object.keys(listenForWork.responses)).toEqual(["101", "default"]);
  expect(Object.keys(finishGithubApp.responses)).toEqual(["303", "default"]);
});

test("null is no body, and only a number or its digits is a round", async () => {
  const api = await newWorkspace();
  await api.post("/projects", { slug: "shop" });
  expect((await api.send("POST", "/projects/shop/claim", null)).status).toBe(400);

  const path = `/projects/shop/commits/${"1".repeat(40)}/previews`;
  const taken = async (round) =>
    (await api.send("POST", path, { url: "https://example.com", round })).status < 300;
  expect(await Promise.all([2, "2", true, null].map(taken))).toEqual([true, true, false, false]);
});
