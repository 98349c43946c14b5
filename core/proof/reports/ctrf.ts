import * as z from "zod";
import type { Steps } from "../../platform/steps.ts";
import { describeFailure } from "./failure.ts";
import { conform, type TestCase, type TestReport } from "./report.ts";
import { requireRoom } from "./xml.ts";

const testsPerStep = 1000;

const ctrfTest = z.object({
  name: z.string(),
  status: z
    .string()
    .trim()
    .toLowerCase()
    .pipe(z.enum(["passed", "failed", "skipped", "pending", "other"])),
  suite: z
    .union([z.string(), z.array(z.string())])
    .nullish()
    .catch(null),
  filePath: z.string().nullish().catch(null),
  message: z.string().nullish().catch(null),
  trace: z.string().nullish().catch(null),
  flaky: z.boolean().nullish().catch(null),
  retries: z.number().nullish().catch(null),
});

/** `pending` and `other` did not run to a result, and so read as skipped. */
function readTest(entry: unknown, index: number): TestCase {
  const found = conform(ctrfTest, entry, `results.tests.${index}`);
  const test: TestCase = {
    name: found.name,
    status: found.status === "passed" || found.status === "failed" ? found.status : "skipped",
    suite: [found.suite ?? []].flat().join(" > ") || undefined,
    file: found.filePath ?? undefined,
  };
  if (found.flaky || found.retries) test.retried = true;
  if (test.status !== "failed") return test;
  return { ...test, ...describeFailure(test, [found.message, found.trace]) };
}

export function* readCtrf(entries: unknown[]): Steps<TestReport> {
  requireRoom(entries.length);
  // Each entry is replaced where it stands, so that a large report is never held twice.
  for (const [index, entry] of entries.entries()) {
    entries[index] = readTest(entry, index);
    if (index % testsPerStep === 0) yield;
  }
  return { kind: "ctrf", tests: entries as TestCase[], faults: [] };
}
