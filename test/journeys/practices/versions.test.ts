import { expect, onTestFinished, test } from "vitest";
import { createWorkspace } from "../../support/api.ts";
import { startServer } from "../../support/runtime.ts";

test("a catalogue version outlives the release that shipped it, and no version changes", async () => {
  const server = await startServer();
  onTestFinished(server.stop);
  const api = await createWorkspace(server);
  const db = await server.miniflare.getD1Database("RECORDS");
  const { versionId, definition } = await api.get("/practices/no-build-output");
  await api.put("/practices/own", { definition });

  // The row that this release stored, under an id that it does not ship: what an upgrade leaves.
  const copy = `SELECT 'pvc_old', practice, definition FROM catalogue_versions WHERE id = '${versionId}'`;
  await db.exec(`INSERT INTO catalogue_versions ${copy}`);
  expect((await api.get("/practice-versions/pvc_old")).definition).toEqual(definition);

  for (const table of ["catalogue_versions", "practice_versions"]) {
    await expect(db.exec(`UPDATE ${table} SET definition = '{}'`)).rejects.toThrow(/immutable/);
  }
});
