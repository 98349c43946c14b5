import { expect, onTestFinished, test } from "vitest";
import { dayMs } from "../../../core/platform/time.ts";
import { startFaultyServer } from "../../faults/harness.ts";
import { connectForge } from "../../servers/forge/connect.ts";
import { createWorkspace } from "../../support/api.ts";

async function everyEvent(api, filter = "") {
  const pages = [await api.get(`/events?limit=3${filter}`)];
  while (pages.at(-1).next) {
    pages.push(await api.get(`/events?limit=3${filter}&cursor=${pages.at(-1).next}`));
  }
  return pages;
}

test("old events leave D1, read the same, are still taken once, and go with their item", async () => {
  const server = await startFaultyServer();
  onTestFinished(server.stop);
  const api = await createWorkspace(server);
  const { forge, repo } = await connectForge(api);
  const pull = await repo.openPull({ files: { "a.js": "one();\n" } });
  for (const name of ["unusual-lint", "unit"]) await repo.check(pull.head, name);
  for (let day = 0; day < 8; day++) {
    await server.skip(dayMs);
    await pull.comment("This reads well.");
  }
  await server.skip(23 * dayMs);
  await pull.change("closed", { state: "closed" });
  await server.skip(dayMs / 2);
  // An event that no listing shows, with the data that it was once logged with.
  await (await server.database())
    .prepare(
      `update event_bundles set events = events || ',' ||
         json_array(period || '0', 99, null, 'ci_followed', json_object('sequence', 1), null, 0)
       where item_kind = 'commit'`,
    )
    .run();

  const items = (await api.get("/items")).data.map(({ id }) => `&item=${id}`);
  const listed = () => Promise.all(["", ...items].map((filter) => everyEvent(api, filter)));
  const stored = async () =>
    JSON.stringify(await (await server.database()).prepare("select * from event_bundles").raw());
  const blobs = async () =>
    (await (await server.bucket()).list()).objects.filter(({ key }) => key.includes(".events."));
  const before = await listed();
  expect(before[0].length).toBeGreaterThan(1);
  expect(await stored()).toContain("unusual-lint");

  // The first pass leaves only the last day's events warm, and the second finds blobs that are old.
  for (const days of [0, 40]) {
    await server.skip(days * dayMs);
    await server.sweep();
    expect(await listed()).toEqual(before);
    expect(await stored()).not.toContain("unusual-lint");
    expect(await stored()).not.toContain("commented");
    expect((await stored()).includes("closed")).toBe(days === 0);
  }

  await server.crash();
  for (const { resend } of forge.deliveries) expect((await resend()).status).toBe(202);
  await server.skip(dayMs);
  expect(await listed()).toEqual(before);
  // The commit's, and two of the pull request's, whose events are in ten bundles.
  expect(await blobs()).toHaveLength(3);

  await server.skip(400 * dayMs);
  await server.sweep();
  expect([await stored(), await blobs()]).toEqual(["[]", []]);
}, 120_000);
