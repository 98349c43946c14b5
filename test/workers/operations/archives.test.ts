import { expect, test } from "vitest";
import { newId } from "../../../adapters/platform/ids.ts";
import { apiClient } from "../../support/api.ts";
import { withModel } from "../models/setup.ts";

test("an archive from an earlier release is imported with its rows migrated, and a newer one is not", async () => {
  const { api } = await withModel();
  const operator = apiClient(api.server.url, api.server.adminToken);
  const header = await operator.get(`/v1/exports/${api.slug}`);
  const { data } = await operator.get(`/v1/exports/${api.slug}/tables/models`);
  const { max_output_set: _set, effort: _effort, ...older } = data[0];

  const [id, slug] = [newId(header.workspace.id.split("_")[0]), `${api.slug}-copy`];
  const open = (migrations) =>
    operator.send("POST", "/v1/imports", {
      ...header,
      migrations,
      workspace: { ...header.workspace, id, slug },
    });
  expect((await open([...header.migrations, "9999_later.sql"])).body.code).toBe("schema_differs");
  expect((await open(header.migrations.slice(0, 8))).status).toBe(201);

  const rows = [8192, 2000].map((tokens) => ({
    ...older,
    id: newId("mdl"),
    slug: `m${tokens}`,
    max_output_tokens: tokens,
  }));
  for (const table of ["models", "deliveries"]) {
    const damaged = await operator.send("PUT", `/v1/imports/${id}/tables/${table}`, { rows: [{}] });
    expect([damaged.status, damaged.body.code]).toEqual([422, "rows_unfit"]);
  }
  await operator.put(`/v1/imports/${id}/tables/models`, { rows });
  // A bundled practice as an earlier release worded it, which this one has never stored.
  const { definition } = await api.get("/practices/no-focused-tests");
  const worded = {
    id: newId("pvc"),
    practice: "no-focused-tests",
    definition: JSON.stringify({ ...definition, title: "As it was" }),
  };
  await operator.put(`/v1/imports/${id}/tables/catalogue_versions`, { rows: [worded] });
  await operator.post(`/v1/imports/${id}/finish`, {});

  const version = `/v1/workspaces/${slug}/practice-versions/${worded.id}`;
  expect((await operator.get(version)).definition.title).toBe("As it was");
  expect(header.tables).toContain("catalogue_versions");
  expect((await operator.get(`/v1/exports/${slug}/tables/catalogue_versions`)).data).toContainEqual(
    worded,
  );

  const read = (model) => operator.get(`/v1/workspaces/${slug}/models/${model}`);
  expect(await read("m8192")).toMatchObject({ maxOutputTokens: 25_000, maxOutputSet: false });
  expect(await read("m2000")).toMatchObject({ maxOutputTokens: 2000, maxOutputSet: true });
});
