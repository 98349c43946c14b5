import { expect, onTestFinished, test } from "vitest";
import { startFaultyServer } from "../../faults/harness.ts";
import { createWorkspace } from "../../support/api.ts";
import { workInFlight } from "./in-flight.ts";
import { release, releasedServer } from "./release.ts";

test(`work in flight when ${release} is killed finishes once on this version`, async () => {
  const server = await startFaultyServer({ startFirst: await releasedServer() });
  onTestFinished(server.stop);

  const strands = [];
  for (const [name, prepare] of Object.entries(workInFlight)) {
    const api = await createWorkspace(server, { quietWindowMs: 0, feedbackMode: "automatic" });
    const strand = await prepare(api);
    onTestFinished(() => strand.model?.stop());
    strands.push({ name, api, ...strand });
  }

  async function everyStrand(act) {
    const results = await Promise.allSettled(strands.map(async (strand) => act(strand)));
    const failures = results.flatMap(({ status, reason }, index) =>
      status === "rejected" ? new Error(strands[index].name, { cause: reason }) : [],
    );
    if (failures.length > 0) throw new AggregateError(failures);
  }

  // Held calls time out, so they begin only when all else is ready.
  await everyStrand(({ begin, isInFlight }) => begin || isInFlight());
  await everyStrand(({ begin }) => begin?.());
  await everyStrand(({ isInFlight }) => isInFlight());
  const applied = (await server.database()).prepare("select max(name) as name from d1_migrations");
  expect(await applied.first("name")).toMatch(/^0007/);

  await server.crash({ whileDown: () => everyStrand(({ whileDown }) => whileDown?.()) });
  await everyStrand(({ carryOn }) => carryOn?.());

  // Past every lease and window, and then long enough for anything to be sent a second time.
  for (const minutes of [2, 2, 2, 5, 5, 20]) {
    await server.skip(minutes * 60_000);
    await server.sweep();
  }
  await everyStrand(async ({ api, finishedOnce }) => {
    await finishedOnce();
    expect((await api.get("/dead-letters")).data).toEqual([]);

    const calls = (await api.get("/usage/calls?limit=200")).data;
    const [{ month, usedTokens }] = (await api.get("/budgets")).data;
    const tokens = calls
      .filter(({ createdAt }) => createdAt.startsWith(month))
      .reduce((sum, call) => sum + call.inputTokens + call.outputTokens, 0);
    expect(usedTokens).toBe(tokens);
  });
  expect(server.logs.filter((line) => line.includes('"error"'))).toEqual([]);
}, 300_000);
