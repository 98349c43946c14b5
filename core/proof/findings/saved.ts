import * as z from "zod";
import { reading } from "../ladder.ts";
import { type FindingKind, findingTitles, type Proof } from "./finding.ts";

const count = z.int().nonnegative();

const finding = z.object({
  kind: z.enum(Object.keys(findingTitles) as FindingKind[]),
  path: z.string(),
  line: count,
  endLine: count.optional(),
  message: z.string(),
  test: z.string().optional(),
  code: z.string().optional(),
  diff: z.object({ before: z.string(), after: z.string() }).optional(),
  again: z.object({ first: z.string().optional(), command: z.string() }),
});

/** A proof as `assay prove --format json` prints it, for a reader that did not make it. */
export const savedProof = z.object({
  change: z.string(),
  base: z.string(),
  head: z.string().nullable(),
  packages: z.array(z.object({ folder: z.string(), tool: z.string() })),
  findings: z.array(finding),
  omitted: z.array(finding),
  flaky: z.array(z.object({ path: z.string(), line: count, test: z.string() })),
  proved: z.object({
    testsPassed: count,
    linesRun: count,
    breaksNoticed: count,
    remembered: count,
    newTests: z.array(z.object({ path: z.string(), test: z.string(), how: z.string() })),
  }),
  checks: z.array(z.object({ check: z.string(), reading, detail: z.string() })).optional(),
  untried: z.array(z.object({ path: z.string(), reason: z.string() })),
  faults: z.array(z.string()),
}) satisfies z.ZodType<Proof>;
