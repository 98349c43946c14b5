import * as z from "zod";
import type { Steps } from "../../platform/steps.ts";
import { conform, type Mutant, type MutationReport, type TestName } from "./report.ts";
import { requireRoom, requireValues, type XmlFormat } from "./xml.ts";

const mutantsPerStep = 5000;

const id = z.union([z.string(), z.number()]).transform(String);
const position = z.object({ line: z.int() });

const mutatedFile = z.object({
  mutants: z.array(
    z.object({
      location: z.object({ start: position, end: position }),
      status: z.string(),
      killedBy: z.array(id).nullish(),
      coveredBy: z.array(id).nullish(),
    }),
  ),
});

const testFiles = z
  .record(z.string(), z.object({ tests: z.array(z.object({ id, name: z.string() })) }))
  .nullish();

function statusOf(status: string): Mutant["status"] {
  const plain = status.toLowerCase().replace("_", "");
  if (plain === "killed") return "killed";
  return plain === "survived" || plain === "nocoverage" ? "survived" : "void";
}

/** The JSON that Stryker and others write. */
export function* readMutationTestingReport(files: object, tests: unknown): Steps<MutationReport> {
  const knownTests: TestName[] = [];
  const places = new Map<string, number>();
  for (const [file, listed] of Object.entries(conform(testFiles, tests, "testFiles") ?? {})) {
    for (const { id, name } of listed.tests) places.set(id, knownTests.push({ name, file }) - 1);
  }
  const placesOf = (ids?: string[] | null): number[] =>
    ids?.flatMap((known) => places.get(known) ?? []) ?? [];

  const mutants: Mutant[] = [];
  for (const [path, file] of Object.entries(files)) {
    for (const { location, ...found } of conform(mutatedFile, file, `files.${path}`).mutants) {
      const status = statusOf(found.status);
      // A run stops at the first failure, so a killed mutant says nothing of its other tests.
      const missedBy = status === "survived" ? placesOf(found.coveredBy) : [];
      const lines = { startLine: location.start.line, endLine: location.end.line };
      const mutant = { path, ...lines, status, killedBy: placesOf(found.killedBy), missedBy };
      requireRoom(mutants.push(mutant));
      if (mutants.length % mutantsPerStep === 0) yield;
    }
  }
  return { kind: "mutation_testing_report", knownTests, mutants };
}

/** PIT writes `a.BTest.[engine:…]/[class:a.BTest]/[method:works()]` or `a.BTest.works(a.BTest)`. */
function pitTest(text: string): TestName {
  const method = /\[(?:method|test-template|test-factory|test):([^(\]]+)/.exec(text)?.[1];
  if (method) return { name: method, group: text.slice(0, text.indexOf(".[")) };

  const qualified = text.replace(/\(.*/s, "");
  const dot = qualified.lastIndexOf(".");
  return { name: qualified.slice(dot + 1), group: qualified.slice(0, Math.max(dot, 0)) };
}

const pitMutation = z.object({
  status: z.string(),
  sourceFile: z.string(),
  mutatedClass: z.string(),
  lineNumber: z.coerce.number().int(),
});

const pitFields = new Set([
  ...Object.keys(pitMutation.shape),
  "killingTest",
  "killingTests",
  "coveringTests",
  "succeedingTests",
]);

export function pitFormat(): XmlFormat<MutationReport> {
  const mutants: Mutant[] = [];
  const places = new Map<string, number>();
  let fields: Record<string, string | undefined> = {};

  let mentions = 0;

  const placesOf = (names = ""): number[] =>
    Array.from(names.matchAll(/[^|]+/g), ([name]) => {
      requireValues(++mentions);
      if (!places.has(name)) requireRoom(places.set(name, places.size).size);
      return places.get(name) ?? 0;
    });

  function closeMutation(): void {
    const found = conform(pitMutation, fields, `mutation ${mutants.length + 1}`);
    const status = statusOf(found.status);
    const covering = status === "survived" ? fields.coveringTests : undefined;
    const mutant = {
      path: [...found.mutatedClass.split(".").slice(0, -1), found.sourceFile].join("/"),
      startLine: found.lineNumber,
      endLine: found.lineNumber,
      status,
      killedBy: placesOf(fields.killingTests ?? fields.killingTest),
      missedBy: placesOf(fields.succeedingTests ?? covering),
    };
    requireRoom(mutants.push(mutant));
  }

  return {
    open(name, { status }, parent) {
      if (name === "mutation") fields = { status };
      return parent === "mutation";
    },
    close(name, text) {
      if (name === "mutation") closeMutation();
      else if (pitFields.has(name)) fields[name] = text.trim();
    },
    end: () => ({ kind: "pit", knownTests: [...places.keys()].map(pitTest), mutants }),
  };
}
