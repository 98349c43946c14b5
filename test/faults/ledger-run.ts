import { setTimeout as sleep } from "node:timers/promises";
import { expect } from "vitest";
import { createWorkspace } from "../support/api.ts";
import { seeded } from "./random.ts";

const lanes = 3;
const scopes = ["a", "a/x", "a/y", "b", "b/x", "c", "d", "e", "f"];
const holding = ["building", "implemented", "validating", "blocked", "failed"];
const rates = { d1Before: 0.01, d1After: 0.02, evict: 0.01, messageLost: 0.2, messageDoubled: 0.2 };

async function answered(send) {
  for (let tries = 0; tries < 600; tries += 1) {
    const reply = await send().catch(() => null);
    if (reply && reply.status < 500) return reply;
    await sleep(reply ? 0 : 100);
  }
  throw new Error("a request was never answered");
}

/** One project on a faulty server, with random things to do to it and the rules that must hold. */
export async function ledgerRun(server, seed) {
  const random = seeded(seed);
  const api = await createWorkspace(server);
  const project = await api.post("/projects", { slug: "shop", lanes });
  const runner = await api.agent("runner");
  const planFaults = () => server.control("plan", { workspaceId: api.id, plan: { seed, rates } });
  await planFaults();
  const [asked, leases, taken] = [[], [], []];
  const seen = {};
  let requests = 0;

  /** Sends until it is answered, under one key, as a client does whose reply may have been lost. */
  async function post(token, path, body) {
    const headers = { "idempotency-key": `${seed}/${requests++}`, "x-faults-of": api.id };
    const reply = await answered(() => api.as(token).send("POST", path, body, headers));
    const outcome = reply.body.code ?? `${path.split("/").at(-1)} ${reply.status}`;
    seen[outcome] = (seen[outcome] ?? 0) + 1;
    return reply;
  }

  const read = async (path) => (await answered(() => api.send("GET", path))).body;
  const inState = async (...states) => {
    const { data } = await read("/requirements?limit=200");
    return (
      random.pick(data.filter(({ state }) => states.includes(state)))?.id ?? random.pick(asked)
    );
  };
  const move = async (name, body, ...states) =>
    post(api.token, `/requirements/${await inState(...states)}/${name}`, body);

  async function report(route, body) {
    const lease = random.pick(random.chance(0.8) ? leases.slice(-lanes) : leases);
    if (!lease) return;
    const superseded = leases.some(
      (other) => other.requirementId === lease.requirementId && other.epoch > lease.epoch,
    );
    const { status } = await post(lease.token, `/attempts/${lease.attemptId}/${route}`, body);
    if (superseded) expect(status, "a write under an old epoch").toBe(409);
    if (status === 200 && route === "checkpoints") taken.push(lease.attemptId);
  }

  const commands = {
    async write() {
      const dependencies =
        asked.length > 0 && random.chance(0.3) ? [random.pick(asked.slice(-4))] : [];
      const { body } = await post(api.token, "/requirements", {
        project: "shop",
        title: "An ask",
        objective: "Do it.",
        criteria: [{ text: "Done." }],
        scopeKeys: [random.pick(scopes)],
        dependencies,
        priority: random.upTo(2),
        envelope: { stacking: random.chance(0.7), tokens: 400 },
      });
      asked.push(body.id);
      await post(api.token, `/requirements/${body.id}/approve`, {});
    },
    async claim() {
      const { status, body } = await post(runner.token, "/projects/shop/claim", {
        leaseSeconds: random.pick([600, 1800]),
      });
      if (status === 200) leases.push(body);
    },
    async claimBlindly() {
      const place = { workspaceId: api.id, projectId: project.id, id: await inState("approved") };
      const { status, body } = await post(runner.token, "/blind-claim", {
        ...place,
        lane: 1 + random.upTo(lanes),
      });
      if (status === 200) leases.push(body);
    },
    checkpoint: () =>
      report("checkpoints", {
        summary: "A step.",
        proof: random.pick(["p", "q"]),
        tokens: random.upTo(250),
      }),
    heartbeat: () => report("heartbeat", {}),
    finish: () => report("finish", { claims: [] }),
    giveUp: () =>
      random.chance(0.5)
        ? report("hand-back", { reason: "Enough." })
        : report("fail", { summary: "Broke." }),
    retry: () => move("retry", { reason: "Again." }, "blocked", "failed"),
    withdraw: () => move("withdraw", { reason: "No." }, "building", "blocked"),
    async judge() {
      const id = await inState("validating");
      const doorDigest = (await read(`/requirements/${id}`)).door?.digest;
      const decision = random.pick(["accept", "accept", "refuse"]);
      if (doorDigest)
        await post(api.token, `/requirements/${id}/verdicts`, {
          decision,
          reason: "So.",
          doorDigest,
        });
    },
  };
  const weights = {
    write: 3,
    claim: 4,
    claimBlindly: 6,
    checkpoint: 6,
    heartbeat: 1,
    finish: 5,
    giveUp: 1,
    retry: 2,
    withdraw: 1,
    judge: 3,
  };
  const deck = Object.entries(weights).flatMap(([name, weight]) =>
    Array(weight).fill(commands[name]),
  );
  for (const _ of scopes) await commands.write();

  /** Read in one batch, and from the requirements' own words, not from the table that guards them. */
  async function checkSafety() {
    const db = await server.database();
    const select = (sql) => db.prepare(sql).bind(api.id);
    const [{ results: rows }, { results: running }] = await db.batch([
      select(`select r.id, r.state, r.scope_keys, r.epoch, a.stack from requirements r
        left join attempts a on a.id = r.attempt_id where r.workspace_id = ?`),
      select("select * from attempts where workspace_id = ? and status = 'running'"),
    ]);

    const building = rows.filter(({ state }) => state === "building");
    const leased = running.map(({ requirement_id, epoch }) => `${requirement_id}@${epoch}`);
    expect(leased.sort(), "one live lease each").toEqual(
      building.map(({ id, epoch }) => `${id}@${epoch}`).sort(),
    );
    expect(new Set(running.map(({ lane }) => lane)).size, "a lane each").toBe(running.length);
    expect(running.filter(({ lane }) => lane < 1 || lane > lanes)).toEqual([]);

    const holders = rows.filter(({ state }) => holding.includes(state));
    const keyOf = (row) => `${JSON.parse(row.scope_keys)[0]}/`;
    const overlaps = holders.flatMap((a) =>
      holders.filter(
        (b) =>
          a !== b &&
          keyOf(b).startsWith(keyOf(a)) &&
          !a.stack.includes(b.id) &&
          !b.stack.includes(a.id),
      ),
    );
    expect(overlaps, "overlapping scopes").toEqual([]);
  }

  async function checkRecord() {
    await server.control("plan", { workspaceId: api.id, plan: null });
    const attempts = (await api.get("/attempts?limit=200")).data;
    expect(attempts.map(({ id }) => id).sort(), "each lease granted once").toEqual(
      leases.map(({ attemptId }) => attemptId).sort(),
    );
    for (const { id, checkpoints } of attempts) {
      expect(checkpoints, "each accepted checkpoint, and no other").toBe(
        taken.filter((each) => each === id).length,
      );
    }
    for (const id of asked)
      expect((await api.get(`/requirements/${id}/replay`)).divergences).toEqual([]);

    const { states } = await api.get("/status");
    expect(Object.values(states).reduce((sum, count) => sum + count)).toBe(asked.length);
  }

  const burst = () =>
    Promise.all(Array.from({ length: 1 + random.upTo(4) }, () => random.pick(deck)()));
  return { random, seen, planFaults, burst, checkSafety, checkRecord };
}
