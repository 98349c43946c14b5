import type { Command } from "commander";
import { archivesVerbs } from "./archives/verbs.ts";
import { attemptsVerbs } from "./attempts/verbs.ts";
import { clientVerbs } from "./client/verbs.ts";
import { connectVerbs } from "./connect/verbs.ts";
import { constatsVerbs } from "./constats/verbs.ts";
import { demoVerbs } from "./demo/verbs.ts";
import { deployVerbs } from "./deploy/verbs.ts";
import { doctorVerbs } from "./doctor/verbs.ts";
import { evalVerbs } from "./eval/verbs.ts";
import { modelsVerbs } from "./models/verbs.ts";
import { poolVerbs } from "./pool/verbs.ts";
import { practicesVerbs } from "./practices/verbs.ts";
import { reportVerbs } from "./report/verbs.ts";
import { requirementsVerbs } from "./requirements/verbs.ts";
import { reviewVerbs } from "./review/verbs.ts";
import { runnerVerbs } from "./runner/verbs.ts";
import { scansVerbs } from "./scans/verbs.ts";
import { serveVerbs } from "./serve/verbs.ts";
import { usageVerbs } from "./usage/verbs.ts";

export const verbs: ((program: Command) => void)[] = [
  archivesVerbs,
  attemptsVerbs,
  clientVerbs,
  connectVerbs,
  constatsVerbs,
  demoVerbs,
  deployVerbs,
  doctorVerbs,
  evalVerbs,
  modelsVerbs,
  poolVerbs,
  practicesVerbs,
  reportVerbs,
  requirementsVerbs,
  reviewVerbs,
  runnerVerbs,
  scansVerbs,
  serveVerbs,
  usageVerbs,
];
