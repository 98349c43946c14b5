import { apiClient } from "../../support/api.ts";
import { assay } from "../../support/cli.ts";
import { ask } from "../../support/filled.ts";
import { exampleOf, fillPath, readsOf, routesOf } from "../../support/routes.ts";
import { workspacePages } from "../../workers/console/table.ts";

// Each call is `{name, run}`, where `run` gives a status.

function callerFor(site, { access }) {
  const token = access.includes("operator")
    ? site.adminToken
    : site.tokens[access.includes("author") ? "author" : access[0]];
  return apiClient(site.url, token);
}

export async function readCalls(site) {
  const routes = await routesOf(site);
  return readsOf(routes, site).map(({ name, path }) => {
    const caller = callerFor(
      site,
      routes.find((route) => route.name === name.split("?")[0]),
    );
    return { name, run: async () => (await caller.send("GET", path)).status };
  });
}

export function pageCalls(site) {
  return workspacePages.map(({ path }) => {
    const ids = { ...site.ids, door: site.ids.requirements };
    const address = fillPath(`/w/{workspace}${path}`, site.slug, (list) => ids[list] ?? "1");
    return {
      name: `page ${path || "/"}`,
      run: async () => (await site.browser.get(address)).status,
    };
  });
}

/** The life of a requirement and of a review, each step timed. They must run in this order. */
export function lifeCalls(site) {
  const life = { count: 0 };
  const step = (name, caller, path, body, keep = () => {}) => ({
    name: `POST W${name}`,
    async run() {
      const reply = await caller().send("POST", path(), await body?.());
      keep(reply.body);
      return reply.status;
    },
  });
  const [admin, attempt] = [() => site, () => site.as(life.lease.token)];
  const remember = (key) => (value) => Object.assign(life, { [key]: value });
  const ofRequirement = (rest) => () => `/requirements/${life.made.id}${rest}`;
  const ofAttempt = (rest) => () => `/attempts/${life.lease.attemptId}${rest}`;
  const checkpoint = () => ({
    summary: "Built it.",
    proof: `${life.count}`,
    nextStep: "Finish.",
    tokens: 1,
  });
  const verdict = async () => {
    const { door } = await site.get(ofRequirement("")());
    return { decision: "accept", reason: "I saw it work.", doorDigest: door.digest };
  };
  const document = () => ({
    kind: "document",
    key: `plan-${life.count}`,
    title: "A plan",
    body: "Ship it.",
  });

  return [
    step(
      "/requirements",
      admin,
      () => "/requirements",
      () => ask(site.project.slug, `part${++life.count}`),
      remember("made"),
    ),
    step("/requirements/{id}/approve", admin, ofRequirement("/approve")),
    step(
      "/projects/{project}/claim",
      () => site.as(site.tokens.runner),
      () => `/projects/${site.project.slug}/claim`,
      undefined,
      remember("lease"),
    ),
    step("/attempts/{id}/heartbeat", attempt, ofAttempt("/heartbeat")),
    step("/attempts/{id}/checkpoints", attempt, ofAttempt("/checkpoints"), checkpoint),
    step("/attempts/{id}/finish", attempt, ofAttempt("/finish"), () => ({ claims: [] })),
    step("/requirements/{id}/verdicts", admin, ofRequirement("/verdicts"), verdict),
    step("/items", admin, () => "/items", document),
  ];
}

/** Every other write, with the least body that is valid. Many are then refused: the status says so. */
export async function otherWriteCalls(site) {
  const routes = (await routesOf(site)).filter(
    ({ method, path, access }) =>
      method !== "GET" && !access.includes("public") && !/imports/.test(path),
  );
  const last = ({ method, path }) =>
    method === "DELETE" ? 1 + Number(/members|tokens/.test(path)) : 0;
  return routes
    .toSorted((a, b) => last(a) - last(b))
    .map((route) => {
      const path = fillPath(route.path, site.slug, (list) =>
        list === "members" ? site.spareMemberId : (site.ids[list] ?? "1"),
      );
      const body = route.body && exampleOf(route.body, site.url);
      return {
        name: route.name,
        run: async () => (await callerFor(site, route).send(route.method, path, body)).status,
      };
    });
}

/** Client verbs that read. Those that write are timed only as their routes, above. */
export function verbCalls(site) {
  const { requirements: requirement, attempts: attempt, reviews: review, scans: scan } = site.ids;
  const project = site.project.slug;
  const verbs = [
    ["api", "GET", "/me"],
    ...["show", "packet", "steps", "route", "events", "replay"].map((verb) => [
      "requirement",
      verb,
      requirement,
    ]),
    ...["status", "failures", "runners"].map((verb) => ["ledger", verb]),
    ...["requirement", "attempt", "practices", "scan"].map((noun) => [noun, "list"]),
    ["attempt", "checkpoints", attempt],
    ["constats", "list", project],
    ["constats", "get", project, "1"],
    ["constats", "keys"],
    ["scan", "report", scan],
    ["sarif", review],
    ...["list", "assignments"].map((verb) => ["models", verb]),
    ...["pools", "usage", "budget"].map((verb) => [verb]),
  ];
  return verbs.map((args) => ({
    name: `assay ${args.slice(0, args[0] === "sarif" ? 1 : 2).join(" ")}`,
    run: async () => (await assay(args, { api: site })).exitCode,
  }));
}
