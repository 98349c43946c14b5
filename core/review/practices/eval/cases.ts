import type { EvalCase } from "./case.ts";
import { errorCases } from "./cases/errors.ts";
import { securityCases } from "./cases/security.ts";
import { testingCases } from "./cases/testing.ts";
import { wordingCases } from "./cases/wording.ts";

/** Written and labelled by a model. Half break their practice; the rest only look as if they might. */
export const evalCases: EvalCase[] = [
  ...wordingCases,
  ...testingCases,
  ...errorCases,
  ...securityCases,
];
