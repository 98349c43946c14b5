import type { Turn } from "./kind.ts";

/** All of a turn but its state, for a part of an item that keeps a state of its own. */
export function shareOf(turn: Turn<unknown>): Omit<Turn<unknown>, "state"> {
  const { env, db, item, now, local } = turn;
  return {
    ...{ env, db, item, now, local },
    write: turn.write.bind(turn),
    log: turn.log.bind(turn),
    describe: turn.describe.bind(turn),
    tell: turn.tell.bind(turn),
    dispatch: turn.dispatch.bind(turn),
    broadcast: turn.broadcast.bind(turn),
    refuseOn: turn.refuseOn.bind(turn),
  };
}
