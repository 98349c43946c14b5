// The real worker, with bindings that fail on demand, a clock that can be moved, and a route
// (`/faults`) through which a test steers both. Locally all objects share this module's state.
import { deliver } from "../../../adapters/platform/objects.ts";
import worker, * as objects from "../../../workers/index.ts";
import {
  activity,
  count,
  network,
  pendingCalls,
  setPlan,
  tally,
  tracked,
  wrapBindings,
} from "./bindings.ts";
import { ahead, alarms, followClock, setAhead } from "./clock.ts";

/** Every call between objects that has been seen, as `caller>callee`. */
const calls = new Set();
/** Each command that named an epoch, in the order in which its item answered. */
const fenced = [];
const heldAlarms = { on: false };

const realFetch = globalThis.fetch;
globalThis.fetch = (...args) => tracked(null, () => realFetch(...args));

function harness(Real, binding, methods) {
  class Harnessed extends Real {
    #owner;
    #ring;

    constructor(ctx, env) {
      setAhead(Number(env.TEST_CLOCK_AHEAD_MS ?? 0));
      const workspaceId = binding === "ITEMS" ? ctx.storage.kv.get("address")?.workspaceId : null;
      const owner = { workspaceId, binding, evict: () => ctx.abort("injected: evicted") };
      const ring = followClock(ctx, binding);
      const bindings = wrapBindings(env, owner);
      for (const callee of ["ITEMS", "SANDBOXES", "CALL_POOLS"]) {
        const { getByName } = bindings[callee];
        bindings[callee].getByName = (name) => calls.add(`${binding}>${callee}`) && getByName(name);
      }
      super(ctx, bindings);
      this.#owner = owner;
      this.#ring = ring;
    }

    async followClock() {
      await this.#ring();
    }

    async alarm(info) {
      const id = this.ctx.id.toString();
      const rung = alarms.get(id);
      count(tally.operations, "alarms");
      if (!heldAlarms.on) await super.alarm(info);
      // Only now, since the platform rings again for a handler that was cut off.
      if (alarms.get(id) === rung) alarms.delete(id);
    }

    static adopt(object, args) {
      object.#owner.workspaceId ??= args[0]?.workspaceId;
    }
  }

  for (const method of methods) {
    Harnessed.prototype[method] = async function (...args) {
      Harnessed.adopt(this, args);
      const reply = await Real.prototype[method].apply(this, args);
      if (method === "command") await chaseWithZombie(this, args, reply);
      return reply;
    };
  }
  return Harnessed;
}

/** Once a run has been followed by another, it comes back and tries to end the review. */
async function chaseWithZombie(item, [address, name, input], reply) {
  if (name !== "claimRun" || reply?.refused || input.epoch < 2) return;
  const zombie = {
    ...input,
    epoch: input.epoch - 1,
    cause: "permanent",
    reason: "zombie",
    detail: "",
  };
  const answer = await objects.Item.prototype.command.call(item, address, "failRun", zombie);
  fenced.push({ workspaceId: address.workspaceId, ...zombie, refused: Boolean(answer?.refused) });
}

export const Item = harness(objects.Item, "ITEMS", ["deliver", "command", "wake"]);
export const Sandbox = harness(objects.Sandbox, "SANDBOXES", ["start", "follow"]);
export const CallPool = harness(objects.CallPool, "CALL_POOLS", []);

const controls = {
  plan: ({ workspaceId, plan }) => setPlan(workspaceId, plan),
  /** With `on`, alarms ring and do nothing, as if each had failed all its retries. */
  loseAlarms: ({ on }) => Object.assign(heldAlarms, { on }),
  /** Alarms outlive a crash by themselves. Only the moved clock needs telling of them again. */
  async restore({ alarms: known }, env) {
    // Some were set after that report was taken.
    const due = await env.RECORDS.prepare("select id, due_at from items where due_at").raw();
    const presumed = due.map(([name, at]) => [
      env.ITEMS.idFromName(name).toString(),
      { binding: "ITEMS", at, presumed: true },
    ]);
    for (const [id, alarm] of [...known, ...presumed]) if (!alarms.has(id)) alarms.set(id, alarm);
  },
  deliver: ({ address, events }, env) => deliver(env, address, events),
  recordStatements: () => Object.assign(activity, { recordStatements: true }),
  /** Starts noting trips, each of them `delayMs` longer, and gives those noted so far. */
  trips({ delayMs = 0 }) {
    const trips = network.trips ?? [];
    Object.assign(network, { delayMs, trips: [] });
    return { trips, aheadMs: ahead() };
  },
  /** Whether the worker fell quiet in time. */
  async settle({ patienceMs }) {
    for (const startedAt = performance.now(); performance.now() - startedAt < patienceMs; ) {
      await scheduler.wait(15);
      if (pendingCalls() === 0 && performance.now() - activity.lastAt > 100) return true;
    }
    return false;
  },
  report: () => ({
    ...tally,
    statements: [...tally.statements],
    calls: [...calls],
    fenced,
    alarms: [...alarms],
  }),

  async skip({ ms }, env) {
    const aheadMs = setAhead(ahead() + ms);
    activity.lastAt = performance.now();
    const due = [...alarms].filter(([, { at }]) => at <= Date.now() + 5000);
    await Promise.allSettled(
      due.map(([id, { binding }]) => env[binding].get(env[binding].idFromString(id)).followClock()),
    );
    return { aheadMs };
  },
};

export default {
  async fetch(request, env, ctx) {
    setAhead(Number(env.TEST_CLOCK_AHEAD_MS ?? 0));
    const control = /\/faults\/(\w+)$/.exec(request.url)?.[1];
    if (control) return Response.json((await controls[control](await request.json(), env)) ?? null);

    count(tally.operations, "requests");
    const owner = { workspaceId: request.headers.get("x-faults-of") };
    return worker.fetch(request, wrapBindings(env, owner), ctx);
  },
  queue: (batch, env) => worker.queue(batch, wrapBindings(env, {})),
  scheduled: (controller, env) => worker.scheduled(controller, wrapBindings(env, {})),
};
