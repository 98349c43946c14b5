import { expect, onTestFinished, test } from "vitest";
import { newAdminToken, newSecrets } from "../../cli/operations/server/secrets.ts";
import { apiClient, createWorkspace } from "../support/api.ts";
import { scratchFolder } from "../support/cli.ts";
import { startServer } from "../support/runtime.ts";
import { release, releasedServer } from "./stored/release.ts";

const recordsOf = (server) => server.miniflare.getD1Database("RECORDS");
const schemaOf = async (server) =>
  (await recordsOf(server))
    .prepare("select name, sql from sqlite_master where name not glob '_cf_*' order by name")
    .raw();

test(`state from ${release} gains every later migration; state from a newer Assay is refused`, async () => {
  const adminToken = newAdminToken();
  const options = { dataFolder: scratchFolder(), variables: newSecrets(adminToken) };
  let server = await (await releasedServer())(options);
  onTestFinished(() => server.stop().catch(() => {}));
  const api = await createWorkspace({ url: server.url, adminToken });
  const { slug, id } = api;
  const model = { protocol: "openai", baseUrl: server.url, model: "m", contextTokens: 128_000 };
  await api.post("/models", { ...model, slug: "usual" });
  await api.post("/models", { ...model, slug: "chosen", maxOutputTokens: 2000 });
  await server.stop();

  server = await startServer(options);
  const upgraded = apiClient(`${server.url}/v1/workspaces/${slug}`, adminToken);
  expect(await upgraded.get("")).toMatchObject({ id });
  expect((await upgraded.get("/models")).data).toMatchObject([
    { slug: "usual", maxOutputTokens: 25_000, maxOutputSet: false },
    { slug: "chosen", maxOutputTokens: 2000, maxOutputSet: true },
  ]);

  const fresh = await startServer();
  onTestFinished(fresh.stop);
  expect(await schemaOf(server)).toEqual(await schemaOf(fresh));

  const db = await recordsOf(server);
  await db.prepare("insert into d1_migrations (name) values ('9999_later.sql')").run();
  await server.stop();
  // On a port that is taken, so that a worker started before the migrations would fail first.
  const port = Number(new URL(fresh.url).port);
  await expect(startServer({ ...options, port })).rejects.toThrow("newer Assay");
});
