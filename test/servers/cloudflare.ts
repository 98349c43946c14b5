import { createHash, randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { DatabaseSync } from "node:sqlite";
import { buffer } from "node:stream/consumers";
import { Hono } from "hono";

const accountId = "a".repeat(32);
const apiToken = "a-token-for-the-loopback";
const meta = { duration: 1, rows_read: 0, rows_written: 0, size_after: 0 };

const ok = (result) => Response.json({ success: true, errors: [], messages: [], result });
const refusal = (status, code, message) =>
  Response.json({ success: false, errors: [{ code, message }], result: null }, { status });
const noWorker = () => refusal(404, 10007, "This Worker does not exist on your account.");

function atomically(sqlite, act) {
  sqlite.exec("BEGIN");
  try {
    const result = act();
    sqlite.exec("COMMIT");
    return result;
  } catch (error) {
    sqlite.exec("ROLLBACK");
    throw error;
  }
}

function databaseRoutes(app, account, uploads, url) {
  const find = (key) => account.databases.find(({ uuid, name }) => [uuid, name].includes(key));
  const view = ({ uuid, name }) => ({ uuid, name });

  app.get("/d1/database", () => ok(account.databases.map(view)));
  app.post("/d1/database", async ({ req }) => {
    const asked = await req.json();
    if (find(asked.name)) return refusal(400, 7502, "A database with that name already exists");
    account.databases.push({ ...asked, uuid: randomUUID(), sqlite: new DatabaseSync(":memory:") });
    return ok(view(find(asked.name)));
  });
  app.get("/d1/database/:key", ({ req }) => {
    const database = find(req.param("key"));
    return database ? ok(view(database)) : refusal(404, 7404, "The database could not be found");
  });

  // D1's own splitter is not published. This is the worst that its users report: every semicolon cuts.
  app.post("/d1/database/:key/query", async ({ req }) => {
    const { sqlite } = find(req.param("key"));
    const statements = (await req.json()).sql.split(";").filter((sql) => sql.trim());
    const run = (sql) => ({ success: true, meta, results: sqlite.prepare(sql).all() });
    try {
      return ok(atomically(sqlite, () => statements.map(run)));
    } catch (error) {
      return refusal(400, 7500, `${error.message}: SQLITE_ERROR`);
    }
  });

  let outcome = {};
  app.post("/d1/database/:key/import", async ({ req }) => {
    const { action, etag } = await req.json();
    if (action === "poll") return ok({ success: true, messages: [], ...outcome });
    if (action === "init") return ok({ upload_url: `${url()}/uploads/${etag}`, filename: etag });

    const { sqlite } = find(req.param("key"));
    try {
      atomically(sqlite, () => sqlite.exec(uploads.get(etag)));
      outcome = { status: "complete", result: { num_queries: 1, final_bookmark: "2", meta } };
    } catch (error) {
      outcome = { status: "error", errors: [`${error.message}: SQLITE_ERROR`] };
    }
    return ok({ success: true, status: "active", messages: [], at_bookmark: "1" });
  });
}

function resourceRoutes(app, { buckets, queues }) {
  app.get("/r2/buckets", () => ok({ buckets: buckets.map((name) => ({ name })) }));
  app.get("/r2/buckets/:name", ({ req }) =>
    buckets.includes(req.param("name")) ? ok(req.param()) : refusal(404, 10006, "No such bucket."),
  );
  app.post("/r2/buckets", async ({ req }) => {
    buckets.push((await req.json()).name);
    return ok({});
  });

  app.get("/queues", ({ req }) =>
    ok(queues.filter(({ queue_name }) => req.queries("name")?.includes(queue_name) ?? true)),
  );
  app.post("/queues", async ({ req }) => {
    queues.push({ ...(await req.json()), queue_id: randomUUID(), consumers: [] });
    return ok(queues.at(-1));
  });
  app.post("/queues/:id/consumers", async ({ req }) => {
    const { script_name, ...consumer } = await req.json();
    const { consumers } = queues.find(({ queue_id }) => queue_id === req.param("id"));
    consumers.push({ ...consumer, script: script_name, consumer_id: randomUUID() });
    return ok(consumers.at(-1));
  });
  app.put("/queues/:id/consumers/:consumer", () => ok({}));
}

function workerRoutes(app, account) {
  const script = "/workers/scripts/:name";
  const versions = new Map();

  /** An upload keeps only the kinds of binding that it asks to keep, and those that it inherits. */
  async function readVersion(req) {
    const { metadata, ...modules } = await req.parseBody();
    const { bindings, keep_bindings = [], migrations } = JSON.parse(metadata);
    const before = account.worker?.bindings ?? [];
    const named = bindings.map((one) =>
      one.type === "inherit" ? before.find(({ name }) => name === one.name) : one,
    );
    const kept = before.filter(
      ({ type, name }) => keep_bindings.includes(type) && !named.some((one) => one.name === name),
    );
    return {
      id: randomUUID(),
      modules: Object.keys(modules),
      bindings: [...named, ...kept],
      migration_tag: migrations?.new_tag ?? account.worker?.migration_tag,
    };
  }

  app.get("/workers/subdomain", () => ok({ subdomain: "acme" }));
  app.put(script, async ({ req }) => {
    account.worker = await readVersion(req);
    return ok({ id: req.param("name"), tag: "tag", deployment_id: account.worker.id });
  });

  app.use("/workers/*", async (_, next) => (account.worker ? next() : noWorker()));
  app.get("/workers/services/:name", () => {
    const { migration_tag } = account.worker;
    const found = { tag: "tag", last_deployed_from: "wrangler", migration_tag };
    return ok({ default_environment: { environment: "production", script: found } });
  });
  app.get("/workers/workers/:name", () => ok({ subdomain: account.subdomain }));
  app.get(`${script}/settings`, () =>
    ok({ bindings: account.worker.bindings.map((one) => ({ ...one, id: one.database_id })) }),
  );
  app.get(`${script}/secrets`, () => {
    const secrets = account.worker.bindings.filter(({ type }) => type === "secret_text");
    return ok(secrets.map(({ name, type }) => ({ name, type })));
  });
  app.post(`${script}/versions`, async ({ req }) => {
    const version = await readVersion(req);
    versions.set(version.id, version);
    return ok({ id: version.id, resources: { script: { etag: "etag" } } });
  });
  app.get(`${script}/deployments`, () =>
    ok({ deployments: [{ versions: [{ version_id: account.worker.id, percentage: 100 }] }] }),
  );
  app.post(`${script}/deployments`, async ({ req }) => {
    account.worker = versions.get((await req.json()).versions[0].version_id);
    return ok({ id: randomUUID() });
  });
  app.patch(`${script}/script-settings`, () => ok({}));
  app.post(`${script}/subdomain`, async ({ req }) => {
    account.subdomain = await req.json();
    return ok(account.subdomain);
  });
  app.put(`${script}/schedules`, async ({ req }) => {
    account.schedules = await req.json();
    return ok({ schedules: account.schedules });
  });
}

/** As much of Cloudflare's API as a deploy uses, written from what Wrangler sends and reads. */
export async function startCloudflare() {
  const account = {
    databases: [],
    buckets: [],
    queues: [],
    worker: null,
    subdomain: {},
    schedules: [],
    /** Requests that have no route here, or that were meant for another host. */
    strays: [],
    /** Matches the `METHOD path` of requests to turn away. */
    refusing: null,
  };
  const uploads = new Map();
  const url = () => `http://127.0.0.1:${server.address().port}`;

  const api = new Hono().use(async ({ req }, next) => {
    if (req.header("authorization") !== `Bearer ${apiToken}`) return refusal(403, 10000, "No.");
    if (account.refusing?.test(`${req.method} ${req.path}`)) return refusal(400, 1, "Turned away.");
    return next();
  });
  databaseRoutes(api, account, uploads, url);
  resourceRoutes(api, account);
  workerRoutes(api, account);

  const app = new Hono().route(`/accounts/${accountId}`, api);
  app.put("/uploads/:etag", async ({ req }) => {
    const sql = await req.text();
    const etag = createHash("md5").update(sql).digest("hex");
    uploads.set(etag, sql);
    return new Response(null, { headers: { etag: `"${etag}"` } });
  });
  app.notFound(({ req }) => {
    account.strays.push(`${req.method} ${req.path}`);
    return refusal(404, 7003, "No route for that URI");
  });

  const server = createServer(async (request, response) => {
    const { method, headers } = request;
    const body = method === "GET" ? undefined : await buffer(request);
    const reply = await app.request(request.url, { method, headers, body });
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).end(await reply.text());
  });
  server.on("connect", (request, socket) => {
    account.strays.push(`CONNECT ${request.url}`);
    socket.end("HTTP/1.1 403 Forbidden\r\n\r\n");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");

  return Object.assign(account, {
    /** Points Wrangler here. As its proxy too, so that a call to any other host ends here. */
    variables: {
      CLOUDFLARE_API_BASE_URL: url(),
      CLOUDFLARE_ACCOUNT_ID: accountId,
      CLOUDFLARE_API_TOKEN: apiToken,
      CLOUDFLARE_CF_FETCH_ENABLED: "false",
      http_proxy: url(),
      https_proxy: url(),
      no_proxy: "127.0.0.1",
    },
    stop: () => server.close().closeAllConnections(),
  });
}
