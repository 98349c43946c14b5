import type { Severity } from "../../core/reviews/observation.ts";

/** Spelt out here, since the shape that declares them would load zod into every command. */
export const worstFirst: readonly Severity[] = ["critical", "major", "minor", "trivial"];
