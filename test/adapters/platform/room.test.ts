import { expect, test } from "vitest";
import { Patience } from "../../../adapters/forges/http/bodies.ts";
import { growing, Room } from "../../../adapters/platform/room.ts";

function entering(room) {
  const inside = new Map();
  const enter = (name, parts) =>
    room.enter(name[0], parts).then((leave) => inside.set(name, leave));
  const leave = (...names) => {
    for (const name of names) {
      inside.get(name)();
      inside.delete(name);
    }
  };
  return { enter, leave, names: () => [...inside.keys()].sort() };
}

test("an owner who has its share waits, and holds nobody else up", async () => {
  const { enter, leave, names } = entering(new Room(10, 6));
  await enter("a1", { one: 4 });
  const second = enter("a2", { two: 4 });
  await enter("b1", { one: 4 });
  expect(names()).toEqual(["a1", "b1"]);

  leave("a1");
  await second;
  leave("a2", "b1");
});

test("a part that claims share is counted once", async () => {
  const { enter, leave, names } = entering(new Room(10));
  await Promise.all([1, 2, 3].map((call) => enter(`a${call}`, { plan: 7, [call]: 1 })));
  expect(names()).toHaveLength(3);
  leave(...names());
});

test("a claim that is larger than the room gets it alone", async () => {
  const { enter, leave, names } = entering(new Room(10));
  const [, small] = [await enter("a1", { huge: 50 }), enter("b1", { small: 1 })];
  await Promise.race([small, new Promise((resolve) => setImmediate(resolve))]);
  expect(names()).toEqual(["a1"]);

  leave("a1");
  await small;
  leave("b1");
});

test("large answers from a forge are read one at a time, and small ones do not wait", async () => {
  const chunk = new Uint8Array(256 * 1024);
  const sent = { first: 0, second: 0, small: 0 };
  function read(name, chunks, hold) {
    const pull = (body) => (sent[name]++ < chunks ? body.enqueue(chunk) : body.close());
    const response = new Response(new ReadableStream({ pull }));
    return growing(name, async () => {
      const { length } = await new Patience("GET /", 60_000).bytes(response, 20_000_000);
      await hold;
      return length / chunk.length;
    });
  }

  const held = Promise.withResolvers();
  const first = read("first", 40, held.promise);
  await expect.poll(() => sent.first).toBeGreaterThan(40);
  const second = read("second", 40);
  await expect.poll(() => sent.second).toBeGreaterThan(4);
  expect(await read("small", 3)).toBe(3);
  expect(sent.second).toBeLessThan(8);

  held.resolve();
  expect(await Promise.all([first, second])).toEqual([40, 40]);
});
