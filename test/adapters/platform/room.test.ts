import { expect, test } from "vitest";
import { Room } from "../../../adapters/platform/room.ts";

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
