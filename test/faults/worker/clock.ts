// The worker's clock, which a test moves forward so that leases and windows end without a wait.
const realNow = Date.now.bind(Date);
let aheadMs = 0;

Date.now = () => realNow() + aheadMs;

/** When each object's alarm should ring, by the moved clock. */
export const alarms = new Map();

export function setAhead(ms) {
  aheadMs = Math.max(aheadMs, ms);
  return aheadMs;
}

export const ahead = () => aheadMs;

/** Makes an object's alarm follow the moved clock. Returns what rings it now, if it is due. */
export function followClock(ctx, binding) {
  const { storage } = ctx;
  const [set, get] = [storage.setAlarm.bind(storage), storage.getAlarm.bind(storage)];
  const id = ctx.id.toString();

  storage.setAlarm = (at) => {
    alarms.set(id, { binding, at: Number(at) });
    return set(Math.max(1, Number(at) - aheadMs));
  };
  storage.getAlarm = async () => {
    const at = await get();
    // One set just before a crash, with no commit after it, is known only to storage.
    if (at && !alarms.has(id)) alarms.set(id, { binding, at: at + aheadMs });
    return at && alarms.get(id).at;
  };
  return async () => {
    const alarm = alarms.get(id);
    // One that is only presumed must really be set, or a lost alarm would go unnoticed.
    if (alarm?.presumed && (await get()) === null) alarms.delete(id);
    else if (alarm) await storage.setAlarm(alarm.at);
  };
}
