import * as z from "zod";
import { counted } from "../../platform/wording.ts";

/** What a contained run says of itself. Its tests could have written any of it. */
export const testRun = z.object({
  tests: z.array(
    z.object({
      id: z.string(),
      file: z.string(),
      name: z.string(),
      command: z.string(),
      status: z.string(),
      cause: z.string().optional(),
      message: z.string().optional(),
    }),
  ),
  unloaded: z.array(z.object({ file: z.string(), message: z.string() })),
  timedOut: z.boolean(),
  fault: z.string().nullable(),
  ranWatched: z.boolean().nullable(),
});
export type TestRun = z.infer<typeof testRun>;
export type RanTest = TestRun["tests"][number];

/** Why a written test proves nothing. The model may try again unless it is `final`. */
export interface Flaw {
  flaw: string;
  /** The tool's own words. */
  said?: string;
  final?: true;
}

export type Sighting = { passed: RanTest[] } | { failed: [RanTest, ...RanTest[]] } | Flaw;

const isFailure = ({ status }: RanTest): boolean => status === "failed" || status === "errored";

/** How the tests of one file came out. */
export function sightingOf({ tests, unloaded, timedOut, fault }: TestRun, path: string): Sighting {
  const own = tests.filter(({ file }) => file === path);
  const [first, ...others] = own.filter(isFailure);
  const passed = own.filter(({ status }) => status === "passed");
  if (timedOut) return { flaw: "The test did not end in time." };
  if (first) return { failed: [first, ...others] };
  if (fault) return { flaw: "The tests could not run.", said: fault, final: true };

  const broken = unloaded.find(({ file }) => file === path) ?? unloaded[0];
  if (broken && passed.length === 0)
    return { flaw: "The test did not load.", said: broken.message };
  return passed.length > 0 ? { passed } : { flaw: "The test tool ran no test of that file." };
}

const shortestNamedError = 4;

/** A failure counts only on an assertion, or on the error that was named before the test ran. */
export function failsAsNamed({ status, cause, message = "" }: RanTest, named = ""): boolean {
  if (status !== "failed") return false;
  if (cause === "assertion") return true;
  // Some tools leave out an error's type.
  const words = [named, named.replace(/^[\w.]+: /, "")].map((text) => text.trim().toLowerCase());
  return words.some(
    (text) => text.length >= shortestNamedError && message.toLowerCase().includes(text),
  );
}

/** A fix that fails the project's own tests shows the claim to be against what the code is meant to do. */
export function regressionOf(fixed: TestRun, plain: TestRun): Flaw | null {
  const passing = new Set(
    plain.tests.filter(({ status }) => status === "passed").map(({ id }) => id),
  );
  const lost = fixed.tests.filter((test) => isFailure(test) && passing.has(test.id));
  if (lost.length === 0) return null;
  return {
    flaw: `The fix fails ${counted(lost.length, "test")} of the project's own.`,
    said: `${lost[0]?.name}: ${lost[0]?.message ?? ""}`,
  };
}

export const anyFailed = ({ tests }: TestRun): boolean => tests.some(isFailure);

/**
 * A version of a file, with the other version's lines in a comment. They run as before, and a test
 * that searches the source's text can no longer tell the two apart.
 */
export function withDecoy(path: string, text: string, others: string): string {
  const mark = path.endsWith(".py") ? "#" : "//";
  return `${text}\n${others.replaceAll(/^/gm, `${mark} `)}\n`;
}
