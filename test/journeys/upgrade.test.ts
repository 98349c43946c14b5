import { expect, onTestFinished, test } from "vitest";
import { newAdminToken, newSecrets } from "../../cli/operations/server/secrets.ts";
import { apiClient, createWorkspace } from "../support/api.ts";
import { scratchFolder } from "../support/cli.ts";
import { startServer } from "../support/runtime.ts";

const triggersOf = async (db) =>
  (
    await db.prepare("select name from sqlite_master where type = 'trigger' order by 1").raw()
  ).flat();

test("state from the first migration opens and gains the rest; state from a newer Assay is refused", async () => {
  const adminToken = newAdminToken();
  const options = { dataFolder: scratchFolder(), variables: newSecrets(adminToken) };
  let server = await startServer(options);
  onTestFinished(() => server.stop().catch(() => {}));
  const api = await createWorkspace({ url: server.url, adminToken });
  const { slug, id } = api;
  const model = { protocol: "openai", baseUrl: server.url, model: "m", contextTokens: 128_000 };
  await api.post("/models", { ...model, slug: "usual", maxOutputTokens: 8192 });
  await api.post("/models", { ...model, slug: "chosen", maxOutputTokens: 2000 });

  // The first migration makes the tables, and those after it triggers and columns.
  let db = await server.miniflare.getD1Database("RECORDS");
  const triggers = await triggersOf(db);
  await db.batch([
    ...triggers.map((name) => db.prepare(`drop trigger "${name}"`)),
    db.prepare("alter table models drop column max_output_set"),
    db.prepare("alter table models drop column effort"),
    db.prepare("delete from d1_migrations where name not like '0000%'"),
  ]);
  await server.stop();

  server = await startServer(options);
  db = await server.miniflare.getD1Database("RECORDS");
  expect(await apiClient(server.url, adminToken).get(`/v1/workspaces/${slug}`)).toMatchObject({
    id,
  });
  expect(await triggersOf(db)).toEqual(triggers);
  const models = await apiClient(server.url, adminToken).get(`/v1/workspaces/${slug}/models`);
  expect(models.data).toMatchObject([
    { slug: "usual", maxOutputTokens: 25_000, maxOutputSet: false },
    { slug: "chosen", maxOutputTokens: 2000, maxOutputSet: true },
  ]);

  await db.prepare("insert into d1_migrations (name) values ('9999_later.sql')").run();
  await server.stop();
  await expect(startServer(options)).rejects.toThrow("newer Assay");
});
