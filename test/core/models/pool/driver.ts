import { Pool } from "../../../../core/models/pool/pool.ts";
import { modelIn } from "../../../../core/models/pool/state.ts";

/** A pool with a clock of its own. `limit` starts model `m` holding there, as if it had been refused. */
export function drivePool({ limit, stored } = {}) {
  const pool = new Pool(stored);
  if (limit) {
    const { limiter } = modelIn(pool.state, "m");
    Object.assign(limiter, { limit, proven: limit, risingFrom: null, untilProbe: 1e6 });
    pool.state.lastModel = "m";
  }

  let asked = 0;
  const driver = {
    pool,
    now: 1_000_000,
    tickets: new Map(),
    /** Ids in the order granted, and the other decisions by id. */
    granted: [],
    stopped: new Map(),
    status: () => pool.status("a", driver.now),

    decide() {
      const { decisions, wakeAt } = pool.decide(driver.now);
      for (const [id, decision] of decisions) {
        if (decision.status === "granted") driver.granted.push(id);
        else driver.stopped.set(id, decision);
      }
      return wakeAt;
    },
    /** Asks for `count` permits, and gives their ids. */
    ask(count, fields = {}) {
      const ids = Array.from({ length: count }, () => `${fields.workspaceId ?? "a"}${asked++}`);
      for (const id of ids) {
        const usual = { workspaceId: "a", model: "m", band: "batch", maximum: null };
        const size = { inputTokens: 900, outputTokens: 100 };
        driver.tickets.set(id, { id, since: driver.now, ...usual, ...size, ...fields });
        pool.ask(driver.tickets.get(id), driver.now);
      }
      driver.decide();
      return ids;
    },
    /** Lets time pass, with every holder renewing unless it is among the `dead`. */
    pass(ms, dead = []) {
      driver.now += ms;
      for (const id of pool.state.permits.keys()) {
        if (!dead.includes(id)) pool.renew(driver.tickets.get(id), driver.now);
      }
      driver.decide();
    },
    start(id, afterMs = 100, allowances = []) {
      pool.firstToken(id, { afterMs, allowances }, driver.now);
      driver.decide();
    },
    end(id, ending = { status: "served" }) {
      pool.end(id, ending, driver.now);
      driver.decide();
    },
    refuse(id, fields = {}) {
      const plain = { overloaded: false, retryAfterMs: null, allowances: [], detail: "Refused." };
      driver.end(id, { status: "refused", ...plain, ...fields });
    },
    /** Ends the oldest call in flight, this many times. */
    serve(count) {
      for (let done = 0; done < count; done++) driver.end(pool.state.permits.keys().next().value);
    },
  };
  return driver;
}
