import { globSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, inject, test } from "vitest";
import { root } from "../../../cli/platform/launch/build.js";
import { apiClient } from "../../support/api.ts";
import { workspacePrefix } from "../../support/routes.ts";

function fieldOf(schema, required) {
  const one = schema.items ?? schema;
  return {
    type: [one.type].flat()[0],
    list: schema.items && true,
    choices: one.enum,
    about: [schema.description, "default" in schema && `By default ${schema.default}.`]
      .filter(Boolean)
      .join(" "),
    required: required || undefined,
  };
}

function declarationOf(path, method, { summary, parameters = [], requestBody }) {
  const { properties = {}, required = [] } = requestBody?.content["application/json"].schema ?? {};
  const fields = [
    ...parameters
      .filter((one) => one.in === "query" && !["cursor", "limit"].includes(one.name))
      .map(({ name, schema, required }) => [name, fieldOf(schema, required)]),
    ...Object.entries(properties).map(([name, one]) => [
      name,
      fieldOf(one, required.includes(name)),
    ]),
  ];
  return {
    method: method.toUpperCase(),
    path: path.replace(workspacePrefix, ""),
    summary,
    fields: Object.fromEntries(fields),
  };
}

test("the command carries the declaration of each operation that it makes a verb of", async () => {
  const wanted = globSync("cli/**/*verbs.ts", { cwd: root }).flatMap((file) => {
    const calls = readFileSync(join(root, file), "utf8").matchAll(
      /declaredVerb[^(\n]*\(\s*\w+,\s*"[^"]+",\s*"(\w+)"/g,
    );
    return Array.from(calls, ([, name]) => name);
  });
  const { paths } = await apiClient(inject("server").url).get("/openapi.json");
  const declared = Object.entries(paths).flatMap(([path, methods]) =>
    Object.entries(methods)
      .filter(([, { operationId }]) => wanted.includes(operationId))
      .map(([method, one]) => [one.operationId, declarationOf(path, method, one)]),
  );

  expect(declared).toHaveLength(new Set(wanted).size);
  const lines = declared.map(([name, one]) => `  "${name}": ${JSON.stringify(one)}`).sort();
  await expect(`{\n${lines.join(",\n")}\n}\n`).toMatchFileSnapshot(
    "../../../cli/platform/client/operations.json",
  );
});
