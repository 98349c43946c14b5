import { randomBytes } from "node:crypto";
import { paged, refuse, startLoopback, startStorage } from "./forge/http.ts";
import { createForgeRepository, nextId, people, postWebhook } from "./forge/repository.ts";
import { appRoutes, bearer } from "./github/app.ts";
import { codeRoutes } from "./github/code.ts";
import * as view from "./github/views.ts";
import { signWebhook, webhookOf } from "./github/webhooks.ts";
import { workRoutes } from "./github/work.ts";

export { people, signWebhook, webhookOf };

function hookRoutes(route) {
  const hookIn = (context, repo) => repo.hooks.find(({ id }) => id === +context.req.param("id"));
  const settings = async (context) => {
    const { config, events, active } = await context.req.json();
    return { url: config.url, secret: config.secret, events, active };
  };

  route("GET", "/hooks", "repository_hooks", (context, repo) =>
    paged(context, repo.hooks.map(view.hook)),
  );
  route("POST", "/hooks", "repository_hooks", async (context, repo) => {
    const hook = { id: nextId(), ...(await settings(context)) };
    if (repo.hooks.some(({ url }) => url === hook.url)) refuse(422, "Hook already exists");
    repo.hooks.push(hook);
    repo.announce("ping", {});
    return context.json(view.hook(hook), 201);
  });
  route("PATCH", "/hooks/:id", "repository_hooks", async (context, repo) =>
    context.json(view.hook(Object.assign(hookIn(context, repo), await settings(context)))),
  );
  route("DELETE", "/hooks/:id", "repository_hooks", (context, repo) => {
    const gone = hookIn(context, repo);
    repo.hooks = repo.hooks.filter((hook) => hook !== gone);
    return context.body(null, 204);
  });
  route("POST", "/hooks/:id/pings", "repository_hooks", (context, repo) => {
    repo.announce("ping", {});
    return context.body(null, 204);
  });
}

/** A strict GitHub on loopback, over real git repositories. See `startLoopback` for its faults. */
export async function startGitHub() {
  const [server, storage] = await Promise.all([startLoopback(), startStorage()]);
  const { app } = server;
  const repositories = [];
  const deliveries = [];
  const tokens = new Map();

  /** Without `permissions` (such as `{contents: "read"}`), the token may do anything. */
  function issueToken(holder, permissions) {
    const token = `ghp_${randomBytes(18).toString("hex")}`;
    tokens.set(token, { holder, permissions });
    return token;
  }

  function callerOf(context, permission) {
    if (!context.req.header("user-agent")) refuse(403, "Requests need a User-Agent header");
    const { holder, permissions } = tokens.get(bearer(context)) ?? refuse(401, "Bad credentials");
    const enough = context.req.method === "GET" ? ["read", "write"] : ["write"];
    if (permission && permissions && !enough.includes(permissions[permission])) {
      refuse(403, "Resource not accessible by integration");
    }
    return holder;
  }

  function route(method, path, permission, handle) {
    app.on(method, `/repos/:owner/:name${path}`, (context) => {
      const caller = callerOf(context, permission);
      const named = `${context.req.param("owner")}/${context.req.param("name")}`;
      const repo = repositories.find((one) => one.path.toLowerCase() === named.toLowerCase());
      repo?.noticePushes();
      if (repo) return handle(context, repo, caller);

      const moved = repositories.find((one) => one.formerPaths.includes(named));
      if (!moved) refuse(404, "Not Found");
      const address = context.req.url.replace(named, moved.path);
      return context.redirect(address, method === "GET" ? 301 : 307);
    });
  }
  const get = (path, handle) => app.get(path, (context) => handle(context, callerOf(context)));
  const account = (login) =>
    Object.values(people).find((one) => one.login === login) ?? refuse(404, "Not Found");

  const githubApp = appRoutes(app, tokens);
  app.get("/meta", (context) => context.json({ verifiable_password_authentication: true }));
  get("/user", (context, caller) =>
    caller.bot ? refuse(403, "Resource not accessible") : context.json(view.user(caller)),
  );
  get("/users/:login", (context) => context.json(view.user(account(context.req.param("login")))));
  get("/repositories/:id", (context) => {
    const repo = repositories.find(({ id }) => id === Number(context.req.param("id")));
    return context.json(view.repository(repo ?? refuse(404, "Not Found")));
  });
  get("/orgs/:owner/repos", (context) => {
    const owned = repositories.filter(({ path }) =>
      path.startsWith(`${context.req.param("owner")}/`),
    );
    return owned.length ? paged(context, owned.map(view.repository)) : refuse(404, "Not Found");
  });
  get("/user/repos", (context) => paged(context, repositories.map(view.repository)));
  get("/installation/repositories", (context) =>
    paged(context, repositories.map(view.repository), { wrap: (page) => ({ repositories: page }) }),
  );
  route("GET", "", null, (context, repo) => context.json(view.repository(repo)));
  route("GET", "/collaborators/:login/permission", null, (context) =>
    context.json({ permission: account(context.req.param("login")).access }),
  );
  // The one query that Assay makes, two threads to a page.
  app.on("POST", ["/graphql", "/api/graphql"], async (context) => {
    callerOf(context);
    const { owner, name, number, after } = (await context.req.json()).variables;
    const { notes } = repositories.find(({ path }) => path === `${owner}/${name}`).pull(number);
    const firsts = notes.filter(({ id, thread }) => id === thread);
    const end = Number(after) + 2;
    const nodes = firsts.slice(end - 2, end).map(({ id, resolved = false }) => ({
      isResolved: resolved,
      comments: { nodes: [{ fullDatabaseId: String(id) }] },
    }));
    const pageInfo = { hasNextPage: end < firsts.length, endCursor: String(end) };
    return context.json({
      data: { repository: { pullRequest: { reviewThreads: { nodes, pageInfo } } } },
    });
  });
  workRoutes(route);
  codeRoutes(route, storage.offer, githubApp.id);
  hookRoutes(route);

  /** Sends a payload to each webhook of a repository, and gives the first one's reply. */
  async function send(repo, event, payload, options) {
    const subscribed = ({ events }) => event === "ping" || !events || events.includes(event);
    const replies = repo.hooks
      .filter(subscribed)
      .map(({ url, secret }) =>
        postWebhook(deliveries, url, signWebhook(secret, event, payload, options)),
      );
    return (await Promise.all(replies))[0];
  }

  return {
    ...server,
    forge: "github",
    apiUrl: server.url,
    token: issueToken(people.assay),
    githubApp,
    storage,
    /** Every webhook sent: `{headers, body, reply, resend()}`. */
    deliveries,
    issueToken,
    revoke: (token) => (token ? tokens.delete(token) : tokens.clear()),
    send,
    /** A test that sets the repository's `carry` is given its webhooks, to send as it likes. */
    createRepository(path = "acme/shop", files = { "README.md": "# Shop\n" }) {
      const repo = createForgeRepository(path, files, async (what, facts) =>
        repo.silent ? undefined : (repo.carry ?? send)(repo, ...webhookOf(repo, what, facts)),
      );
      repositories.push(repo);
      return repo;
    },
    stop() {
      server.stop();
      storage.stop();
    },
  };
}
