import { expect, onTestFinished, test } from "vitest";
import { commitAddress } from "../../../core/forges/commit.ts";
import { itemIdOf } from "../../../core/platform/item.ts";
import { startFaultyServer } from "../../faults/harness.ts";
import { createWorkspace } from "../../support/api.ts";

test("commits' bundled events are taken once, and listed in order among all others", async () => {
  const server = await startFaultyServer();
  onTestFinished(server.stop);
  const api = await createWorkspace(server);
  const place = {
    workspaceId: api.id,
    projectId: (await api.post("/projects", { slug: "shop" })).id,
  };
  const commits = ["a", "b", "c"].map((digit) => commitAddress(place, digit.repeat(40)));
  const sent = [];
  const tell = async (address, names) => {
    const events = names.map((name) => ({
      id: name.slice(0, 6),
      name: "check_changed",
      data: { name, finished: false },
    }));
    await server.control("deliver", { address, events });
    await server.skip(1000);
  };
  for (const round of [0, 1, 2]) {
    for (const [index, address] of commits.entries()) {
      const names = Array.from(
        { length: index === 0 ? 45 : 2 },
        (_, n) => `${round}.${index}.${n} "é😀"`,
      );
      // One that is too long for a bundle has a row.
      if (index === 0) names.splice(7, 0, `long ${round} `.repeat(500));
      await tell(address, names);
      sent.push(...names.map((name) => ({ itemId: itemIdOf(address), name })));
    }
    await server.skip(3_600_000);
  }

  // An object that saw the first deliveries knows them by heart; after a restart, D1 is asked.
  const repeats = sent.slice(0, 46).map(({ name }) => name);
  await tell(commits[0], repeats);
  await server.crash();
  await tell(commits[0], repeats);

  async function listed(query) {
    const all = [];
    for (let cursor = ""; cursor !== null; ) {
      const { data, next } = await api.get(`/events?${query}${cursor && `&cursor=${cursor}`}`);
      all.push(...data.map(({ itemId, data: { name } }) => ({ itemId, name })));
      cursor = next;
    }
    return all.reverse();
  }
  for (const limit of [2, 7, 100]) expect(await listed(`limit=${limit}`)).toEqual(sent);
  const first = itemIdOf(commits[0]);
  expect(await listed(`limit=11&item=${first}`)).toEqual(
    sent.filter(({ itemId }) => itemId === first),
  );
}, 60_000);
