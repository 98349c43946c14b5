import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync, gzipSync } from "node:zlib";
import { expect, test } from "vitest";
import { exportWorkspace, importWorkspace } from "../../../cli/operations/archives.ts";
import { ApiClient } from "../../../cli/platform/client/client.ts";
import { scratchFolder } from "../../support/cli.ts";
import { newWorkspace } from "../../support/workspace.ts";

test("a later export replaces an import that was cut off, whatever separators its text holds", async () => {
  const api = await newWorkspace();
  const client = new ApiClient({ server: api.server.url, token: api.token, workspace: api.slug });
  const [earlier, later] = ["earlier", "later"].map((name) => join(scratchFolder(), name));
  const { id } = await api.post("/members", { name: "Before" });
  await exportWorkspace(client, earlier);
  const renamed = await api.patch(`/members/${id}`, { name: "One\u2028two\u2029three" });
  await exportWorkspace(client, later);
  await api.delete(`?confirm=${api.slug}`);

  const lines = gunzipSync(readFileSync(earlier)).toString().trim().split("\n");
  writeFileSync(earlier, gzipSync(lines.slice(0, -1).join("\n")));
  await expect(importWorkspace(client, earlier)).rejects.toThrow("cut short");
  await expect(importWorkspace(client, later, "other")).rejects.toThrow('not "other"');
  await importWorkspace(client, later);

  expect((await api.get("/members")).data).toContainEqual(renamed);
});

test("a supplied author is erased by login, though their items gave an id too", async () => {
  const api = await newWorkspace();
  const supply = (key, author) => api.post("/items", { kind: "document", key, title: key, author });
  await supply("theirs", { id: "17", login: "leaver" });
  await supply("another's", { id: "18", login: "stayer" });

  await api.post("/erasures", { suppliedAuthor: "leaver" });

  expect((await api.get("/items")).data).toMatchObject([{ author: "stayer" }]);
});
