import type { Script } from "../scripts/script.ts";

/** By the name that a definition's `script.bundled` gives. */
export const bundledScripts: ReadonlyMap<string, Script> = new Map(Object.entries<Script>({}));
