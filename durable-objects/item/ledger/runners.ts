import type { WakeCommands } from "../../../core/ledger/runners.ts";
import type { ItemKind } from "../platform/kind.ts";

/** A wake carries nothing. A runner that hears one asks for work, with its token, as on any poll. */
export const runnersKind: ItemKind<null, WakeCommands> = {
  names: ["runners"],
  initial: () => null,
  commands: {
    wake(step) {
      step.broadcast("wake");
      return null;
    },
  },
};
