import type { Command } from "commander";
import { clientVerbs } from "./client/verbs.ts";
import { constatsVerbs } from "./constats/verbs.ts";
import { deployVerbs } from "./deploy/verbs.ts";
import { reportVerbs } from "./report/verbs.ts";
import { scansVerbs } from "./scans/verbs.ts";
import { serveVerbs } from "./serve/verbs.ts";

export const verbs: ((program: Command) => void)[] = [
  clientVerbs,
  constatsVerbs,
  deployVerbs,
  reportVerbs,
  scansVerbs,
  serveVerbs,
];
