import { randomBytes } from "node:crypto";
import { refuse, startLoopback, startStorage } from "./forge/http.ts";
import { createForgeRepository, nextId, people, postWebhook } from "./forge/repository.ts";
import { codeRoutes } from "./gitlab/code.ts";
import * as view from "./gitlab/views.ts";
import { signWebhook, webhookOf } from "./gitlab/webhooks.ts";
import { page, workRoutes } from "./gitlab/work.ts";

export { signWebhook, webhookOf };

function hookRoutes(route) {
  const show = ({ id, url }) => ({ id, url, alert_status: "executable" });
  async function store(context, repo) {
    const { url, token, signing_token } = await context.req.json();
    const id = Number(context.req.param("id") ?? nextId());
    const hook = { id, url, secret: signing_token ?? token };
    repo.hooks = [...repo.hooks.filter((other) => other.id !== id), hook];
    return context.json(show(hook), context.req.method === "POST" ? 201 : 200);
  }

  route("GET", "/hooks", (context, repo) => page(context, repo.hooks.map(show)));
  route("POST", "/hooks", store);
  route("PUT", "/hooks/:id", store);
  route("DELETE", "/hooks/:id", (context, repo) => {
    repo.hooks = repo.hooks.filter(({ id }) => id !== Number(context.req.param("id")));
    return context.body(null, 204);
  });
  route("POST", "/hooks/:id/test/push_events", async (context, repo) => {
    await repo.announce("ping", {});
    return context.json({ message: "201 Created" }, 201);
  });
}

/** A strict GitLab on loopback, with the same repositories and faults as the GitHub one. */
export async function startGitLab() {
  const [server, storage] = await Promise.all([startLoopback(), startStorage()]);
  const repositories = [];
  const deliveries = [];
  const tokens = new Map();

  function issueToken(holder, scopes = ["api"]) {
    const token = `glpat-${randomBytes(10).toString("hex")}`;
    tokens.set(token, { holder, scopes });
    return token;
  }

  function on(method, path, handle) {
    server.app.on(method, `/api/v4${path}`, (context) => {
      const token = context.req.header("authorization")?.replace("Bearer ", "");
      const grant = tokens.get(token) ?? refuse(401, "401 Unauthorized");
      if (method !== "GET" && !grant.scopes.includes("api")) refuse(403, "insufficient_scope");
      return handle(context, grant);
    });
  }

  function route(method, path, handle) {
    on(method, `/projects/:project${path}`, (context, { holder }) => {
      const named = context.req.param("project");
      const repo = repositories.find((one) => [one.path, String(one.id)].includes(named));
      repo?.noticePushes();
      return handle(context, repo ?? refuse(404, "404 Project Not Found"), holder);
    });
  }

  on("GET", "/version", (context) => context.json({ version: "19.0.0" }));
  on("GET", "/user", (context, { holder }) => context.json(view.user(holder)));
  on("GET", "/personal_access_tokens/self", (context, { scopes }) => context.json({ scopes }));
  on("GET", "/users", (context) => {
    const named = Object.values(people).filter(
      (one) => one.login === context.req.query("username"),
    );
    return context.json(named.map(view.user));
  });
  on("GET", "/groups/:group/projects", (context) => {
    const group = `${context.req.param("group")}/`;
    const deep = context.req.query("include_subgroups") === "true";
    const below = repositories.filter(({ path }) => path.startsWith(group));
    if (below.length === 0) refuse(404, "404 Group Not Found");
    const shown = below.filter(({ path }) => deep || !path.slice(group.length).includes("/"));
    return page(context, shown.map(view.project));
  });
  route("GET", "", (context, repo) => context.json(view.project(repo)));
  route("GET", "/members/all/:id", (context) => {
    const one = Object.values(people).find(({ id }) => id === Number(context.req.param("id")));
    return one?.access === "write"
      ? context.json({ access_level: 30 })
      : refuse(404, "404 Not found");
  });
  workRoutes(route);
  codeRoutes(route, storage.offer);
  hookRoutes(route);

  return {
    ...server,
    forge: "gitlab",
    apiUrl: `${server.url}/api/v4`,
    token: issueToken(people.assay),
    storage,
    deliveries,
    issueToken,
    revoke: (token) => (token ? tokens.delete(token) : tokens.clear()),
    createRepository(path = "acme/shop", files = { "README.md": "# Shop\n" }) {
      const repo = createForgeRepository(path, files, async (what, facts) => {
        const payload = repo.silent ? null : webhookOf(repo, what, facts);
        const hooks = payload ? repo.hooks : [];
        const send = ({ url, secret }) =>
          postWebhook(deliveries, url, signWebhook(secret, payload));
        return (await Promise.all(hooks.map(send)))[0];
      });
      repositories.push(repo);
      return repo;
    },
    stop() {
      server.stop();
      storage.stop();
    },
  };
}
