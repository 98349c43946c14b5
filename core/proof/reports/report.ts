import * as z from "zod";

const testStatus = z.enum(["passed", "failed", "errored", "skipped"]);
export type TestStatus = z.infer<typeof testStatus>;

export const testCase = z.object({
  name: z.string(),
  status: testStatus,
  /** JUnit's `classname`: a class, a module or a file, as the tool sees fit. */
  group: z.string().optional(),
  /** The suites around it, outermost first, joined by " > ". */
  suite: z.string().optional(),
  file: z.string().optional(),
  /** It failed at least once before the result that counts. */
  retried: z.literal(true).optional(),
  /**
   * `exception` is a crash inside the test, `build` is code that did not import, compile or exist,
   * and `error` is a fault around the test.
   */
  cause: z.enum(["assertion", "exception", "build", "error"]).optional(),
  message: z.string().optional(),
});
export type TestCase = z.infer<typeof testCase>;

/** What names a test, in any report. */
const testName = testCase.pick({ name: true, group: true, suite: true, file: true });
export type TestName = z.infer<typeof testName>;

export function hasFailed({ status }: Pick<TestCase, "status">): boolean {
  return status === "failed" || status === "errored";
}

/** The test's own code ran, and did not get to its end. */
export function ranAndFailed({ cause }: TestCase): boolean {
  return cause === "assertion" || cause === "exception";
}

export const testReport = z.object({
  kind: z.enum(["junit", "ctrf", "trx"]),
  tests: z.array(testCase),
  /** Failures that belong to no test case, such as a suite that did not start. */
  faults: z.array(z.string()),
});
export type TestReport = z.infer<typeof testReport>;

export const fileCoverage = z.object({
  path: z.string(),
  hit: z.array(z.int()),
  missed: z.array(z.int()),
  /** The test that these lines were recorded for, when the report says. */
  test: z.string().optional(),
});
export type FileCoverage = z.infer<typeof fileCoverage>;

export const coverageReport = z.object({
  kind: z.enum(["lcov", "cobertura", "jacoco", "go_cover"]),
  files: z.array(fileCoverage),
  /** The folders that the files' paths start from, when the report says. */
  sources: z.array(z.string()).optional(),
});
export type CoverageReport = z.infer<typeof coverageReport>;

const mutant = z.object({
  path: z.string(),
  startLine: z.int(),
  endLine: z.int(),
  /** `void` is a mutant that did not build, timed out or was not tried. */
  status: z.enum(["killed", "survived", "void"]),
  /** Places in the report's `knownTests`. */
  killedBy: z.array(z.int()),
  /** Tests that are known to have run against it and passed. */
  missedBy: z.array(z.int()),
});
export type Mutant = z.infer<typeof mutant>;

export const mutationReport = z.object({
  kind: z.enum(["mutation_testing_report", "pit"]),
  knownTests: z.array(testName),
  mutants: z.array(mutant),
});
export type MutationReport = z.infer<typeof mutationReport>;

/** A report that cannot be read, and why. It never stands for an empty one. */
export class UnreadableReport extends Error {
  readonly code: "report_unknown" | "report_malformed" | "report_too_large";

  constructor(code: UnreadableReport["code"], message: string) {
    super(message);
    this.code = code;
  }
}

export function conform<Value>(shape: z.ZodType<Value>, value: unknown, where: string): Value {
  const parsed = shape.safeParse(value);
  if (parsed.success) return parsed.data;

  const [issue] = parsed.error.issues;
  const field = [where, ...(issue?.path ?? [])].join(".");
  throw new UnreadableReport("report_malformed", `${field}: ${issue?.message}`);
}
