import type { Command } from "commander";
import { attemptsVerbs } from "./ledger/attempts/verbs.ts";
import { requirementsVerbs } from "./ledger/requirements/verbs.ts";
import { runnerVerbs } from "./ledger/runner/verbs.ts";
import { poolVerbs } from "./models/pool.ts";
import { usageVerbs } from "./models/usage.ts";
import { modelsVerbs } from "./models/verbs.ts";
import { archivesVerbs } from "./operations/archives.ts";
import { demoVerbs } from "./operations/demo/verbs.ts";
import { deployVerbs } from "./operations/deploy/verbs.ts";
import { doctorVerbs } from "./operations/doctor.ts";
import { serveVerbs } from "./operations/serve/verbs.ts";
import { clientVerbs } from "./platform/client/verbs.ts";
import { reportVerbs } from "./proof/verbs.ts";
import { connectVerbs } from "./review/connect/verbs.ts";
import { reviewVerbs } from "./review/examine/verbs.ts";
import { evalVerbs } from "./review/practices/eval.ts";
import { practicesVerbs } from "./review/practices/verbs.ts";
import { scansVerbs } from "./review/scans/verbs.ts";
import { constatsVerbs } from "./witness/verbs.ts";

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
