import { beforeAll, expect, inject, test } from "vitest";
import { apiClient } from "../../support/api.ts";
import { fillWorkspace } from "../../support/filled.ts";
import { exampleOf, fillPath, routesOf, workspacePrefix } from "../../support/routes.ts";
import { atRest } from "../../support/until.ts";
import { newWorkspace } from "../../support/workspace.ts";

const principals = ["admin", "author", "reader", "runner", "reporter", "attempt"];

let routes = [];
let own = null;
let foreign = null;

beforeAll(async () => {
  routes = await routesOf(inject("server"));
  [own, foreign] = await Promise.all([1, 2].map(async () => fillWorkspace(await newWorkspace())));
  return () => Promise.all([own.stop(), foreign.stop()]);
});

const inWorkspace = () => routes.filter(({ path }) => path.startsWith(workspacePrefix));

/** Calls a route of the workspace `slug`, with each path parameter taken from `ids`. */
function call(token, { method, path }, slug, ids = () => "none", body = {}) {
  const filled = fillPath(path, slug, ids);
  return apiClient(inject("server").url, token).send(
    method,
    filled,
    method === "GET" ? undefined : body,
  );
}

const unknownLike = (id = "1") => id.slice(0, -1) + (id.endsWith("7") ? "8" : "7");

const revisionOf = async ({ slug, server }) =>
  (await apiClient(server.url, server.adminToken).get(`/v1/exports/${slug}`)).revision;

async function offenders(list, check) {
  const faults = [];
  for (const route of list) {
    const fault = await check(route);
    if (fault) faults.push(`${route.name}: ${fault}`);
  }
  return faults;
}

test("every route names who may call it", () => {
  const known = [...principals, "operator", "public"];
  const unruled = routes.filter(
    ({ access }) => !access?.length || access.some((a) => !known.includes(a)),
  );

  expect(routes.length).toBeGreaterThan(100);
  expect(unruled).toEqual([]);
});

test("who may call each route is as the table says", async () => {
  const rows = routes
    .toSorted((a, b) => (`${a.path} ${a.method}` < `${b.path} ${b.method}` ? -1 : 1))
    .map(({ name, access }) => `${name}: ${access.toSorted().join(", ")}\n`);

  await expect(rows.join("")).toMatchFileSnapshot("who-may-call.txt");
});

test("no route that is not public answers without a token", async () => {
  const guarded = routes.filter(({ access }) => !access.includes("public"));
  const faults = await offenders(guarded, async (route) => {
    const { status } = await call(undefined, route, own.slug);
    return status !== 401 && status;
  });
  expect(faults).toEqual([]);
});

test.each(principals)(
  "a caller who is %s is refused by each route that leaves them out",
  async (who) => {
    const closed = routes.filter(
      ({ access }) => !access.includes(who) && !access.includes("public"),
    );
    const faults = await offenders(closed, async (route) => {
      const { status } = await call(own.tokens[who], route, own.slug);
      return status !== 403 && status;
    });
    expect(faults).toEqual([]);
  },
);

test("a reader can change nothing, and only a member can approve or give a verdict", () => {
  const open = (who, keep) => routes.filter((route) => route.access.includes(who) && keep(route));

  expect(open("reader", ({ method }) => method !== "GET")).toEqual([]);
  for (const agent of ["runner", "reporter", "attempt"]) {
    expect(open(agent, ({ path }) => /\/(verdicts|approve)$/.test(path))).toEqual([]);
  }
  expect(
    open("attempt", ({ method, path }) => method !== "GET" && /evidence|reports/.test(path)),
  ).toEqual([]);
});

test("a token of one workspace finds no other workspace", async () => {
  const faults = await offenders(inWorkspace(), async (route) => {
    const { body } = await call(foreign.tokens[route.access[0]], route, own.slug);
    return body.code !== "workspace_not_found" && JSON.stringify(body);
  });
  expect(faults).toEqual([]);
});

test("no route reads or changes a record of another workspace by its id", async () => {
  await atRest(foreign);
  const before = await revisionOf(foreign);
  const byId = inWorkspace().filter(({ path }) => path.slice(workspacePrefix.length).includes("{"));

  const faults = await offenders(byId, async (route) => {
    const token = own.tokens[route.access[0]];
    const body = route.body && exampleOf(route.body, own.server.url);
    const reply = await call(token, route, own.slug, (list) => foreign.ids[list] ?? "1", body);
    const absent = await call(
      token,
      route,
      own.slug,
      (list) => unknownLike(foreign.ids[list]),
      body,
    );
    return (
      (reply.status !== absent.status || reply.status >= 500) &&
      `${reply.status}, not ${absent.status}`
    );
  });

  expect(faults).toEqual([]);
  expect(await revisionOf(foreign)).toEqual(before);
});

test("a list filtered by another workspace's id is empty", async () => {
  const admin = apiClient(own.base, own.tokens.admin);
  for (const list of ["events", "reviews", "observations", "feedback"]) {
    const query = `/${list}?item=${foreign.ids.items}`;
    expect((await apiClient(foreign.base, foreign.tokens.admin).get(query)).data).not.toEqual([]);
    expect((await admin.send("GET", query)).body.data ?? []).toEqual([]);
  }
});
