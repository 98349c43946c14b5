import { expect, test } from "vitest";
import { record } from "../../../../core/models/pool/history.ts";
import { drivePool } from "./driver.ts";

test("the limit grows on first tokens while the pool is full, and not while it has room", () => {
  const quiet = drivePool();
  for (let call = 0; call < 50; call++) {
    quiet.start(quiet.ask(1)[0]);
    quiet.serve(1);
    quiet.pass(1000);
  }
  expect(quiet.status().limit).toBe(4);

  const full = drivePool();
  const calls = full.ask(100);
  for (let step = 0; step < 10; step++) full.pass(500);
  expect(full.granted).toHaveLength(4);
  full.start(calls[3]);
  expect(full.status().limit).toBe(16);
});

test("a wave of refusals is one cut, to the number that the provider was serving", () => {
  const pool = drivePool();
  const calls = pool.ask(50);
  for (let step = 0; step < 20; step++) pool.pass(500);
  pool.start(calls[3]);
  for (let step = 0; step < 20; step++) pool.pass(500);

  // The first refusal is put to the test with one more call.
  for (const id of calls.slice(9, 17)) pool.refuse(id);
  expect(pool.status()).toMatchObject({ limit: 9, inFlight: 9 });
});

test.each([false, true])(
  "a refusal that does not repeat leaves the limit (529: %s)",
  (overloaded) => {
    const pool = drivePool({ limit: 20 });
    pool.ask(500);
    for (let stray = 0; stray < 20; stray++) {
      pool.refuse(pool.granted.at(-1), { overloaded });
      pool.serve(9);
    }
    expect(pool.status().limit).toBe(20);

    for (let repeat = 0; repeat < 4; repeat++) pool.refuse(pool.granted.at(-1), { overloaded });
    expect(pool.status().limit).toBeLessThan(20);
  },
);

test("one model's limit and Retry-After leave another on the same key alone", () => {
  const pool = drivePool({ limit: 64 });
  pool.ask(30);
  const narrow = pool.ask(4, { model: "narrow" });
  for (let step = 0; step < 4; step++) pool.pass(500);
  pool.refuse(narrow[3], { retryAfterMs: 7000 });
  pool.ask(100);

  expect(pool.status()).toMatchObject({
    inFlight: 67,
    limits: [
      { model: "m", limit: 64 },
      { model: "narrow", limit: 3 },
    ],
  });
});

test("a model that is refused because another fills the key gets the next free place", () => {
  const pool = drivePool({ limit: 8 });
  for (const id of pool.ask(50).slice(0, 8)) pool.start(id);
  const chat = { model: "chat", band: "interactive" };
  for (let tries = 0; tries < 2; tries++) pool.refuse(pool.ask(1, chat)[0]);
  const [turn] = pool.ask(1, chat);
  expect(pool.status()).toMatchObject({ limit: 8, inFlight: 8, stops: [] });

  pool.serve(1);
  expect(pool.granted.at(-1)).toBe(turn);
});

test("a refusal of the only call in flight says nothing of the limit", () => {
  const pool = drivePool({ limit: 96 });
  pool.refuse(pool.ask(1)[0], { retryAfterMs: 20_000 });
  expect(pool.status()).toMatchObject({ limit: 96, cooldownUntil: pool.now + 20_000 });
});

test("Retry-After holds back every workspace and band", () => {
  const pool = drivePool({ limit: 8 });
  pool.refuse(pool.ask(4)[3], { retryAfterMs: 7000 });
  pool.serve(3);
  pool.ask(1, { workspaceId: "b", band: "interactive" });

  expect(pool.decide()).toBe(pool.now + 7000);
  expect(pool.status()).toMatchObject({ inFlight: 0, cooldownUntil: pool.now + 7000 });
  pool.pass(7000);
  expect(pool.status()).toMatchObject({ inFlight: 1, cooldownUntil: null });
});

test("a Retry-After of hours stops that model, so that a fallback can answer", () => {
  const pool = drivePool({ limit: 8 });
  pool.refuse(pool.ask(1)[0], { retryAfterMs: 7_200_000 });
  const [same] = pool.ask(1);
  const [other] = pool.ask(1, { model: "other" });

  expect(pool.stopped.get(same)).toMatchObject({ reason: "outage", until: pool.now + 7_200_000 });
  expect(pool.granted).toContain(other);
});

test.each([null, 0])("endless refusals with Retry-After %s back off into an outage", (told) => {
  const pool = drivePool();
  const startedAt = pool.now;
  while (pool.stopped.size === 0) {
    const [id] = pool.ask(1);
    if (pool.decide()) pool.pass(pool.decide() - pool.now);
    while (pool.decide()) pool.pass(1000);
    pool.refuse(id, { retryAfterMs: told });
  }
  expect(pool.granted.length).toBeLessThan(15);
  expect(pool.now - startedAt).toBeGreaterThan(60_000);
});

test("an allowance that has run out delays calls until it refills, and leaves the limit alone", () => {
  const pool = drivePool({ limit: 8 });
  const empty = { kind: "tokens", limit: 60_000, remaining: 0 };
  const allowances = [{ ...empty, readAt: pool.now, fullAt: pool.now + 60_000 }];
  const [taken, refused] = pool.ask(2);
  pool.start(taken, 100, allowances);
  pool.refuse(refused, { allowances });
  pool.ask(5);

  expect(pool.decide()).toBe(pool.now + 1500);
  pool.pass(4500);
  expect(pool.status()).toMatchObject({ limit: 8, inFlight: 4 });
});

test("an allowance saves up no more than its size while the pool is idle", () => {
  const pool = drivePool({ limit: 50 });
  const told = { kind: "requests", limit: 10, remaining: 9 };
  pool.start(pool.ask(1)[0], 100, [{ ...told, readAt: pool.now, fullAt: pool.now + 6000 }]);
  pool.serve(1);
  pool.pass(3_600_000);

  pool.ask(50);
  expect(pool.status().inFlight).toBe(10);
});

test("money running out stops the model and leaves the limit; one call then tests it", () => {
  const pool = drivePool({ limit: 2 });
  const [first, second, waiting] = pool.ask(3);
  pool.pass(10);
  pool.end(first, { status: "quota", detail: "No credit." });
  pool.start(second);
  pool.end(second);

  expect(pool.stopped.get(waiting)).toMatchObject({ reason: "quota", detail: "No credit." });
  expect(pool.status()).toMatchObject({ limit: 2, stops: [{ model: "m", reason: "quota" }] });

  pool.pass(60_000);
  const [trial] = pool.ask(2);
  expect(pool.status().inFlight).toBe(1);
  pool.start(trial);
  expect(pool.status()).toMatchObject({ inFlight: 2, stops: [] });
});

test("what a provider said of one workspace's call is not told to another", () => {
  const pool = drivePool();
  pool.end(pool.ask(1)[0], { status: "misconfigured", detail: "It said: our secret plan." });
  const [other] = pool.ask(1, { workspaceId: "b" });

  expect(pool.stopped.get(other).reason).toBe("misconfigured");
  expect(JSON.stringify([pool.stopped.get(other), pool.pool.status("b", 0)])).not.toContain(
    "secret",
  );
});

test("history stays bounded, and loses no call as it coarsens", () => {
  const history = [];
  for (let second = 0; second < 5000; second++) {
    record(history, {
      at: 1000 * second,
      limit: 4,
      inFlight: 1,
      waiting: 0,
      served: 1,
      refused: 0,
    });
  }
  expect(history.length).toBeLessThanOrEqual(240);
  expect(history.reduce((sum, { served }) => sum + served, 0)).toBe(5000);
  expect(history.at(-1).at - history.at(-100).at).toBe(99_000);
});
