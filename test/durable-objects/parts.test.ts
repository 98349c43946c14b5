import { expect, test } from "vitest";
import { Lease, untilAnswered } from "../../durable-objects/item/platform/deadlines.ts";
import { withParts } from "../../durable-objects/item/platform/parts.ts";

test("a lease hears only the present epoch of its run, and only that renews it", async () => {
  const lease = new Lease({
    lost: "It has ended.",
    runOf: ({ run }, { id }) => (run.id === id ? run : null),
    renew: ({ now }, run) => Object.assign(run, { heardAt: now }),
  });
  const step = { now: 7, run: { id: "a", epoch: 2, heardAt: 0 } };
  const report = lease.fenced(() => "heard");
  const unexpected = lease.fenced(
    () => "heard",
    () => false,
  );
  const stale = { code: "stale_epoch" };

  expect(await report(step, { id: "a", epoch: 1 })).toMatchObject(stale);
  expect(await report(step, { id: "b", epoch: 2 })).toMatchObject(stale);
  expect(await unexpected(step, { id: "a", epoch: 2 })).toMatchObject(stale);
  expect(step.run.heardAt).toBe(0);

  expect(await report(step, { id: "a", epoch: 2 })).toBe("heard");
  expect(step.run.heardAt).toBe(7);
});

test("an unanswered task goes again after ever longer waits, up to the longest", () => {
  const sent = [];
  const step = { now: 1000, dispatch: (_type, { key }) => sent.push(key) };
  const send = untilAnswered({ name: "ask" }, { firstMs: 10, longestMs: 30 });

  expect([0, 1, 2].map((earlier) => send(step, { key: "k" }, earlier))).toEqual([1010, 1020, 1030]);
  expect(sent).toEqual(["k", "k", "k"]);
});

test("a part's state is stored under its name, and it advances only when it is due", async () => {
  const part = (dueAt) => ({
    initial: () => ({ dueAt }),
    commands: {},
    dueAt: (state) => state.dueAt,
    advance(step) {
      step.state = { dueAt: null, saw: step.title };
    },
  });
  const host = {
    commands: {},
    holder: (state) => state.parts,
    shown: (step) => ({
      get title() {
        return step.state.title;
      },
    }),
    advance: ({ state }) => Object.assign(state, { title: "new" }),
  };
  const kind = withParts(host, { early: part(5), late: part(50) });
  const state = { title: "old", parts: {} };
  expect(kind.dueAt(state)).toBe(5);

  await kind.advance({ state, now: 10 });
  expect(state.parts).toEqual({ early: { dueAt: null, saw: "new" } });
  expect(kind.dueAt(state)).toBe(50);
});
