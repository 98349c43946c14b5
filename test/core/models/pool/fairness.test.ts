import * as fc from "fast-check";
import { expect, test } from "vitest";
import { permitLeaseMs } from "../../../../core/models/pool/permit.ts";
import { reserveOf } from "../../../../core/models/pool/statistics.ts";
import { drivePool } from "./driver.ts";

test("interactive calls go first, then batch, then background", () => {
  const pool = drivePool({ limit: 1 });
  pool.ask(1);
  const [background] = pool.ask(1, { band: "background" });
  const [batch] = pool.ask(1);
  const [interactive] = pool.ask(1, { band: "interactive" });

  pool.serve(3);
  expect(pool.granted.slice(1)).toEqual([interactive, batch, background]);
});

test("waiting work rises one band after 30 s, and never into interactive", () => {
  const pool = drivePool({ limit: 1 });
  pool.ask(1);
  const [background] = pool.ask(1, { band: "background" });
  pool.pass(29_999);
  expect(pool.status().waiting).toEqual({ interactive: 0, batch: 0, background: 1 });

  pool.pass(600_000);
  const [batch] = pool.ask(1);
  const [interactive] = pool.ask(1, { band: "interactive" });
  expect(pool.status().waiting).toEqual({ interactive: 1, batch: 2, background: 0 });
  pool.serve(3);
  expect(pool.granted.slice(1)).toEqual([interactive, background, batch]);
});

test("a backfill that has risen takes turns with its workspace's fresh reviews", () => {
  const pool = drivePool({ limit: 1 });
  pool.ask(100, { band: "background" });
  pool.pass(60_000);
  const [review] = pool.ask(1);

  pool.serve(2);
  expect(pool.granted).toContain(review);
});

test("workspaces take turns within a band", () => {
  const pool = drivePool({ limit: 2 });
  pool.ask(500, { workspaceId: "a" });
  pool.ask(3, { workspaceId: "b" });
  pool.ask(2, { workspaceId: "c" });

  pool.serve(9);
  expect(pool.granted.map((id) => id[0]).join("")).toBe("aabcabcabaa");
});

test("a call that asks again keeps its place, and one whose grant was lost keeps its permit", () => {
  const pool = drivePool({ limit: 1 });
  const [held, first] = pool.ask(2);
  pool.pass(1000);
  pool.ask(1);
  pool.pool.withdraw(first);

  expect(pool.pool.ask(pool.tickets.get(first), pool.now)).toBe(false);
  expect(pool.pool.ask(pool.tickets.get(held), pool.now)).toBe(true);
  pool.serve(1);
  expect(pool.granted).toEqual([held, first]);
});

test.each([
  [1, 0],
  [2, 1],
  [4, 1],
  [5, 2],
  [24, 6],
])("at a limit of %i the reserve is %i", (limit, reserve) => {
  expect(reserveOf(limit)).toBe(reserve);
});

test("the reserve is held for ten minutes after an interactive call, and lent out otherwise", () => {
  const pool = drivePool({ limit: 24 });
  pool.ask(100);
  expect(pool.status()).toMatchObject({ inFlight: 24, reserve: 0 });

  pool.ask(1, { band: "interactive" });
  pool.serve(40);
  expect(pool.status()).toMatchObject({ inFlight: 18, reserve: 6 });
  const turns = pool.ask(7, { band: "interactive" });
  expect(pool.granted.slice(-6)).toEqual(turns.slice(0, 6));

  pool.serve(30);
  pool.pass(600_000);
  expect(pool.status()).toMatchObject({ inFlight: 24, reserve: 0 });
});

test("a dead holder frees its share, and a slow one that renews is counted again", () => {
  const pool = drivePool({ limit: 1 });
  const [dead, next] = pool.ask(2);
  expect(pool.decide()).toBe(pool.now + permitLeaseMs);

  pool.pass(permitLeaseMs - 1, [dead]);
  expect(pool.granted).toEqual([dead]);
  pool.pass(1, [dead]);
  expect(pool.granted).toEqual([dead, next]);

  pool.pool.renew(pool.tickets.get(dead), pool.now);
  expect(pool.status().inFlight).toBe(2);
});

test("one workspace's maximum binds that workspace alone", () => {
  const pool = drivePool({ limit: 10 });
  pool.ask(20, { workspaceId: "a", maximum: 2 });
  pool.ask(20, { workspaceId: "b" });

  expect(pool.granted.map((id) => id[0]).join("")).toBe("aabbbbbbbb");
});

test("whatever happens, no grant passes a limit, and every call is answered in the end", async () => {
  const caller = fc.record({
    workspaceId: fc.constantFrom("a", "b"),
    model: fc.constantFrom("m", "n"),
    band: fc.constantFrom("interactive", "batch", "background"),
    maximum: fc.constantFrom(null, 1, 3),
  });
  const step = fc.record({
    caller,
    kind: fc.constantFrom("ask", "start", "start", "serve", "refuse", "fail", "pass", "die"),
    size: fc.integer({ min: 1, max: 12 }),
  });

  await fc.assert(
    fc.property(fc.array(step, { maxLength: 80, size: "max" }), (steps) => {
      const pool = drivePool();
      const inFlight = () => [...pool.pool.state.permits.keys()];
      for (const { caller, kind, size } of steps) {
        const before = pool.granted.length;
        const id = inFlight()[size % inFlight().length];
        const allowance = { kind: "tokens", limit: 9000, remaining: 700 * size, readAt: pool.now };
        const told = size % 4 === 0 ? [{ ...allowance, fullAt: pool.now + 5000 }] : [];
        if (kind === "ask") pool.ask(size, caller);
        if (kind === "start") pool.start(id, 50 * size ** 2, told);
        if (kind === "serve") pool.end(id);
        if (kind === "refuse")
          pool.refuse(id, { retryAfterMs: (size % 3) * 500, allowances: told });
        if (kind === "fail") pool.end(id, { status: size > 9 ? "quota" : "outage", detail: "" });
        if (kind === "pass") pool.pass(100 * size);
        if (kind === "die") pool.pass(permitLeaseMs, [id]);

        const { limit, limits } = pool.status();
        expect(Number.isInteger(limit) && limit >= 1).toBe(true);
        for (const granted of pool.granted.slice(before)) {
          const { model } = pool.tickets.get(granted);
          const held = inFlight().filter((each) => pool.tickets.get(each).model === model);
          const own = limits.find((each) => each.model === model);
          expect(held.length).toBeLessThanOrEqual(own.limit);
          expect(inFlight().length).toBeLessThanOrEqual(pool.pool.state.keyLimiter?.limit ?? 1000);
        }
      }

      for (let round = 0; round < 2000; round++) {
        pool.serve(inFlight().length);
        const wakeAt = pool.decide();
        if (wakeAt === null) break;
        if (inFlight().length === 0) pool.pass(wakeAt - pool.now);
      }
      expect(pool.granted.length + pool.stopped.size).toBe(pool.tickets.size);
    }),
    { numRuns: 60 },
  );
});
