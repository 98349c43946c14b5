import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import Ajv from "ajv";
import addFormats from "ajv-formats";
import { afterAll, describe, expect, test } from "vitest";
import { openForge } from "../../adapters/forges/open.ts";
import { registerApp } from "../../adapters/forges/services/github/manifest.ts";
import { forgeContract } from "../adapters/forges/contract.ts";
import { loopbackWorld } from "../adapters/forges/loopback.ts";
import { startGitHub } from "../servers/github.ts";

const source = createRequire(import.meta.url).resolve(
  "@octokit/openapi/generated/api.github.com.json",
);
const description = JSON.parse(readFileSync(source, "utf8"));

const resolve = (node) =>
  node?.$ref
    ? resolve(
        node.$ref
          .split("/")
          .slice(1)
          .reduce((at, key) => at[key], description),
      )
    : node;

const ajv = addFormats(new Ajv({ strict: false, logger: false }));

/** Where a value departs from its schema. A field that GitHub lacks counts, and one left out does not. */
function departures(node, value, at) {
  const { allOf, oneOf, anyOf, properties, items, additionalProperties, ...own } = resolve(node);
  if (value === null && own.nullable) return [];
  if (oneOf ?? anyOf) {
    const tried = (oneOf ?? anyOf).map((one) => departures(one, value, at));
    if (!properties) return tried.toSorted((a, b) => a.length - b.length)[0];
  }
  if (allOf) {
    const parts = allOf.map(resolve);
    const all = Object.assign({}, ...parts.map((part) => part.properties));
    return departures({ ...parts[0], properties: all }, value, at);
  }

  const { type, format, enum: among } = own;
  if (!ajv.validate({ type, format, enum: among }, value)) return [`${at}: ${ajv.errorsText()}`];
  if (items) return value.flatMap((row) => departures(items, row, `${at}[]`));
  if (!properties) return [];
  return Object.entries(value).flatMap(([name, member]) => {
    if (properties[name]) return departures(properties[name], member, `${at}.${name}`);
    return additionalProperties ? [] : [`${at}.${name}: GitHub has no such field`];
  });
}

function operationOf(method, path) {
  const fits = (template) =>
    new RegExp(`^${template.replace("{path}", ".+").replaceAll(/\{[^}]+\}/g, "[^/]+")}$`).test(
      path,
    );
  const template = Object.keys(description.paths)
    .filter((one) => description.paths[one][method] && fits(one))
    .toSorted((a, b) => a.split("{").length - b.split("{").length)[0];
  return template && { template, ...description.paths[template][method] };
}

function faultsIn({ method, path, query, body, status, reply }) {
  // GitHub's own redirects and links use this route, but its description leaves it out.
  if (path.startsWith("/repositories/")) return [];
  const operation = operationOf(method.toLowerCase(), path);
  if (!operation) return [`${method} ${path}: GitHub has no such route`];

  const at = `${method} ${operation.template}`;
  const jsonOf = (node) => resolve(resolve(node)?.content?.["application/json"]?.schema);
  const parameters = (operation.parameters ?? []).map((one) => resolve(one).name);
  const sent = jsonOf(operation.requestBody);
  const answer = operation.responses[status];
  return [
    ...Object.keys(query).flatMap((name) => (parameters.includes(name) ? [] : `${at}?${name}`)),
    ...(sent?.required ?? []).flatMap((name) => (name in body ? [] : `${at} lacks ${name}`)),
    ...(body ? departures(sent, body, `${at} body`) : []),
    ...(status < 400 && !answer ? [`${at}: GitHub never answers ${status}`] : []),
    ...(status < 300 && reply && answer ? departures(jsonOf(answer), reply, `${at} reply`) : []),
  ];
}

const servers = await Promise.all([startGitHub(), startGitHub()]);
afterAll(() => servers.map((server) => server.stop()));

describe("with a token", () => forgeContract(() => loopbackWorld(servers[0])));
describe("as an app", () => forgeContract(() => loopbackWorld(servers[1], { asApp: true })));

test("every request of the adapter, and every reply of the test server, is one that GitHub describes", async () => {
  const [github] = servers;
  const { repo, access, path } = loopbackWorld(github, { path: "acme/more" });
  const forge = openForge(access, { id: null, path });
  const sha = repo.commit("main", { ".github/workflows/ci.yml": "on: push\n" });
  const run = await repo.run(sha, { artifacts: { reports: "bytes" } });
  repo.silent = true;
  const calls = [
    () => forge.runs(sha),
    () => forge.artifacts(String(run.id)),
    () => forge.download(String(run.artifacts[0].id)),
    () => forge.setWebhook(`${github.url}/hook`, "secret"),
    () => forge.setWebhook(`${github.url}/hook`, "another"),
    () => forge.listWork({ kind: "issue", state: "all", updatedSince: 1000 }),
    () => forge.workflows(sha),
    () => forge.secretNames(),
    () => registerApp(github.url, github.githubApp.confirm({})),
  ];
  for (const call of calls) expect(await call()).not.toHaveProperty("failed");

  const requests = servers.flatMap((server) => server.requests);
  const routes = new Set(
    requests.map((one) => operationOf(one.method.toLowerCase(), one.path)?.operationId),
  );
  expect(routes.size).toBeGreaterThan(40);
  expect([...new Set(requests.flatMap(faultsIn))]).toEqual([]);
});

test("the check notices a route, a parameter and a field that GitHub lacks", () => {
  const request = { method: "GET", path: "/user", query: {}, status: 200 };
  expect(faultsIn({ ...request, path: "/nothing" })).toHaveLength(1);
  expect(faultsIn({ ...request, query: { colour: "red" } })).toHaveLength(1);
  expect(faultsIn({ ...request, reply: { id: "one", nickname: "x" } })).toHaveLength(2);
});
