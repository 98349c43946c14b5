import { expect, test } from "vitest";
import { drivePool } from "./driver.ts";

/** The first stored form, as its own code wrote it: a limit of 6, a pause, a stop and two calls. */
const firstForm = () => ({
  limiter: {
    limit: 6,
    risingFrom: null,
    proven: 6,
    formerLimit: 0,
    steady: { level: 6, calls: 3 },
    granted: 8,
    cutAt: 8,
    refusedAt: 8,
    surprises: 0,
    failedProbes: 0,
    untilProbe: 1670,
    nextAt: 0,
    nextVentureAt: 983524.4948974279,
    firstTokenMs: { value: 100, samples: 1 },
    refusalMs: { value: 15500, samples: 1 },
    handOverMs: { value: 0, samples: 1 },
    callMs: { value: 17775, samples: 4 },
  },
  rate: {
    started: 0,
    refusedAt: 999000,
    taken: 0,
    spanMs: 0,
    sinceFall: Infinity,
    fellTo: 0,
    peak: 4,
    lastLimit: 6,
    repeats: 0,
    spacing: false,
    nextStartAt: 0,
  },
  permits: new Map(
    Object.entries({
      c4: {
        id: "c4",
        since: 980000,
        workspaceId: "a",
        model: "m",
        band: "batch",
        maximum: null,
        inputTokens: 900,
        outputTokens: 100,
        sequence: 6,
        position: 5,
        venturing: true,
        grantedAt: 982500,
        expiresAt: 1015000,
        endedBefore: 1,
        begunAt: null,
      },
      c5: {
        id: "c5",
        since: 980000,
        workspaceId: "a",
        model: "m",
        band: "batch",
        maximum: null,
        inputTokens: 900,
        outputTokens: 100,
        sequence: 7,
        position: 6,
        venturing: true,
        grantedAt: 983000,
        expiresAt: 1015000,
        endedBefore: 1,
        begunAt: null,
      },
    }),
  ),
  models: new Map(
    Object.entries({
      spent: {
        baseline: { fastest: {}, usualDelayMs: { value: 0, samples: 0 } },
        readings: {},
        failures: 1,
        stop: {
          reason: "quota",
          detail: "No credit.",
          workspaceId: "a",
          until: 1040000,
          lengthMs: 60000,
        },
      },
      m: {
        baseline: {
          fastest: { "20": { inputTokens: 900, ms: 100 } },
          usualDelayMs: { value: 0, samples: 1 },
        },
        readings: {},
        failures: 0,
        stop: null,
      },
    }),
  ),
  late: [],
  unqueuedUntil: 0,
  ended: 5,
  idleRefusals: 0,
  cooldownUntil: 1004000,
  reserveUntil: 0,
  history: [
    { at: 980000, limit: 4, inFlight: 1, waiting: 6, served: 0, refused: 0 },
    { at: 981000, limit: 4, inFlight: 3, waiting: 5, served: 0, refused: 0 },
    { at: 982000, limit: 16, inFlight: 5, waiting: 3, served: 0, refused: 0 },
    { at: 983000, limit: 16, inFlight: 7, waiting: 1, served: 0, refused: 0 },
    { at: 999000, limit: 6, inFlight: 6, waiting: 0, served: 4, refused: 1 },
  ],
});

test("a pool stored in the first form keeps its limit, pause, stop, history and calls in flight", () => {
  const pool = drivePool({ stored: firstForm() });
  expect(pool.status()).toMatchObject({
    limit: 6,
    inFlight: 2,
    cooldownUntil: pool.now + 4000,
    stops: [{ model: "spent", reason: "quota", detail: "No credit." }],
    history: firstForm().history,
  });

  pool.start("c4");
  pool.end("c4");
  pool.ask(20);
  expect(pool.granted).toEqual([]);
  pool.pass(4000, ["c5"]);
  expect(pool.granted).toHaveLength(5);
  pool.refuse("c5", { retryAfterMs: 1000 });
  expect(pool.status()).toMatchObject({ limit: 5, inFlight: 5 });

  const reloaded = drivePool({ stored: structuredClone(pool.pool.state) });
  expect(reloaded.pool.status("a", pool.now)).toMatchObject({ limit: 5, inFlight: 5 });
});
