import { seeded } from "../random.ts";

/** Each workspace's faults: a seeded stream of draws, and how often each kind strikes. */
export const plans = new Map();
export const tally = { injected: {}, operations: {}, statements: new Map() };
export const activity = { pending: new Set(), lastAt: 0, recordStatements: false };

/** While `trips` is a list, each call to D1, R2 or an object waits `delayMs` first, and is noted there. */
export const network = { delayMs: 0, trips: null };

async function acrossNetwork(owner, kind, what, work) {
  if (!network.trips) return work();

  const trip = { kind, what, from: owner.binding ?? "worker", startedAt: Date.now() };
  network.trips.push(trip);
  if (network.delayMs > 0) await scheduler.wait(network.delayMs);
  trip.arrivedAt = Date.now();
  const result = await work();
  if (kind === "d1") trip.rows = [result].flat().map((one) => one?.meta?.rows_written ?? 0);
  return result;
}

export function setPlan(workspaceId, plan) {
  if (plan) plans.set(workspaceId, { ...plan, random: seeded(plan.seed) });
  else plans.delete(workspaceId);
}

export function count(table, name, by = 1) {
  table[name] = (table[name] ?? 0) + by;
}

/** Notes a call as in flight, so that the clock is not moved in the middle of it. */
export async function tracked(owner, work) {
  const token = { owner, since: performance.now() };
  activity.pending.add(token);
  try {
    return await work();
  } finally {
    activity.pending.delete(token);
    activity.lastAt = performance.now();
  }
}

/** Calls in flight. One that is this old was cut off with its request or its object. */
export function pendingCalls() {
  for (const token of activity.pending) {
    if (token.owner?.evicted || token.since < performance.now() - 4000)
      activity.pending.delete(token);
  }
  return activity.pending.size;
}

/** `owner` is `{workspaceId, evict?}`: whose faults apply, and how to lose the calling object. */
function strikes(owner, kind) {
  const plan = plans.get(owner.workspaceId);
  const struck = plan?.rates[kind] > 0 && plan.random.chance(plan.rates[kind]);
  if (struck) count(tally.injected, kind);
  return struck;
}

function maybeEvict(owner) {
  if (!owner.evict || !strikes(owner, "evict")) return;
  owner.evicted = true;
  owner.evict();
}

/** Runs a call that may fail before it takes effect or after, and may cost its object's life. */
function shaky(owner, kind, what, work) {
  // An object may keep its caller waiting for time to pass, so only its own calls count as work.
  const run = kind === "objectCall" ? (_owner, call) => call() : tracked;
  return run(owner, async () => {
    maybeEvict(owner);
    if (strikes(owner, `${kind}Before`)) throw new Error(`injected: ${kind} failed before`);
    const result = await acrossNetwork(owner, kind, what, work);
    maybeEvict(owner);
    if (strikes(owner, `${kind}After`)) throw new Error(`injected: ${kind} failed after`);
    return result;
  });
}

function wrapDatabase(database, owner) {
  const note = (statements, results) => {
    count(tally.operations, "d1Calls");
    count(tally.operations, "d1Statements", statements.length);
    for (const result of [results].flat()) {
      count(tally.operations, "d1RowsWritten", result?.meta?.rows_written ?? 0);
    }
    if (!activity.recordStatements) return results;
    for (const { sql, values } of statements) tally.statements.set(sql, values);
    return results;
  };
  const wrap = (inner, sql, values = []) => {
    const statement = {
      inner,
      sql,
      values,
      bind: (...given) => wrap(inner.bind(...given), sql, given),
    };
    for (const method of ["all", "raw", "run", "first"]) {
      statement[method] = (...args) =>
        shaky(owner, "d1", [sql], async () => note([statement], await inner[method](...args)));
    }
    // `raw` does not tell how many rows a statement wrote.
    if (/^\s*(insert|update|delete)/i.test(sql))
      statement.raw = async () => (await statement.all()).results.map(Object.values);
    return statement;
  };
  return {
    prepare: (sql) => wrap(database.prepare(sql), sql),
    batch: (all) =>
      shaky(
        owner,
        "d1",
        all.map(({ sql }) => sql),
        async () => note(all, await database.batch(all.map(({ inner }) => inner))),
      ),
  };
}

function wrapMethods(target, owner, kind, nameOf = () => kind) {
  const call =
    (method) =>
    (...args) => {
      count(tally.operations, nameOf(method));
      const what = [method, ...args.filter((arg) => typeof arg === "string")].slice(0, 2);
      return shaky(owner, kind, what, () => target[method](...args));
    };
  return new Proxy({}, { get: (_none, method) => (method === "then" ? undefined : call(method)) });
}

function wrapQueue(queue, owner) {
  const sendBatch = (messages) =>
    tracked(owner, async () => {
      count(tally.operations, "queueMessages", messages.length);
      const sent = messages
        .filter(() => !strikes(owner, "messageLost"))
        .flatMap((message) => (strikes(owner, "messageDoubled") ? [message, message] : [message]))
        .map((message) => ({ ...message, delaySeconds: strikes(owner, "messageLate") ? 1 : 0 }));
      if (sent.length > 0) await queue.sendBatch(sent);
    });
  return { sendBatch, send: (body) => sendBatch([{ body }]) };
}

function wrapNamespace(namespace, owner) {
  return { getByName: (name) => wrapMethods(namespace.getByName(name), owner, "objectCall") };
}

/** The real bindings, behind the faults of whichever workspace `owner` works for. */
export function wrapBindings(env, owner) {
  const wrapped = (names, wrap) => names.map((name) => [name, wrap(env[name], owner)]);
  const r2Class = (method) => (method === "get" || method === "head" ? "r2Reads" : "r2Writes");
  return {
    ...env,
    RECORDS: wrapDatabase(env.RECORDS, owner),
    BLOBS: wrapMethods(env.BLOBS, owner, "r2", r2Class),
    ...Object.fromEntries([
      ...wrapped(["RUNS", "MODEL_CALLS", "ACTIONS", "ITEM_EVENTS"], wrapQueue),
      ...wrapped(["ITEMS", "SANDBOXES", "CALL_POOLS"], wrapNamespace),
    ]),
  };
}
