import type { ItemKind } from "../shell/kind.ts";

/** A workspace's notices. Its event log takes each one once. */
export const noticesKind: ItemKind<object> = {
  names: ["notices"],
  initial: () => ({}),
  commands: {},
};
