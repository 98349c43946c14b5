import { stripVTControlCharacters } from "node:util";
import { mask } from "../../platform/masking/masking.ts";
import type { TestCase } from "./report.ts";

/** How much of a failure's text decides its cause. */
const failureOpeningCharacters = 600;
const messageCharacters = 200;

/** What each language says when code is missing or does not compile. */
const missingCode = [
  /\b(?:Import|ModuleNotFound|Syntax|Indentation|Reference|Name|UnboundLocal|Load|Parse)Error\b/i,
  /\b(?:NoClassDefFound|NoSuchMethod|NoSuchField|NoMethod)Error\b|ClassNotFoundException/i,
  /cannot find (?:module|package|symbol)|MODULE_NOT_FOUND|does not provide an export/i,
  /failed to (?:resolve import|load url|run\b)|collection failure|transform failed/i,
  /is not (?:a function|a constructor|defined)|before initialization/i,
  /has no attribute|unexpected keyword argument|positional arguments?\b/i,
  /undefined (?:method|function|reference|local variable)|uninitialized constant/i,
  /(?:class|function) "[^"]+" not found|wrong number of arguments/i,
  /\[(?:build|setup) failed\]|compilation (?:failed|error|problem)|could not compile/i,
  /must be a method\. Received undefined|does not have the attribute|non-existent (?:own )?property/i,
  /\berror(?: TS| CS|\[E)\d+/i,
];

/** Several tools report a file that did not load as one test that bears the file's name. */
const namedAsFile = /^\S+\.(?:[cm]?[jt]sx?|py|rb|php)$/;

const namedException = /\b[A-Z]\w+(?:Error|Exception)\b/;
const assertion = /assert|expect|should|ComparisonFailure/i;

type Failed = Pick<TestCase, "name" | "status" | "cause">;

/**
 * Calling what the base does not have yet throws like any crash, and proves nothing. A test has a
 * `cause` already if its tool saw what was thrown.
 */
export function causeOf(
  { name, status, cause }: Failed,
  text: string,
): NonNullable<TestCase["cause"]> {
  if (cause === "assertion") return cause;
  if (namedAsFile.test(name) || missingCode.some((sign) => sign.test(text))) return "build";
  if (cause) return cause;
  if (status === "errored") return "error";
  return namedException.test(text) && !assertion.test(text) ? "exception" : "assertion";
}

/** Why a test failed, from what its tool printed: the type and message first, then the trace. */
export function describeFailure(
  { name, status }: Pick<TestCase, "name" | "status">,
  texts: (string | null | undefined)[],
): Required<Pick<TestCase, "cause" | "message">> {
  const openings = texts.map((text) =>
    stripVTControlCharacters(text?.trimStart().slice(0, failureOpeningCharacters) ?? ""),
  );
  // Masked before it is cut, since part of a credential is no longer known for one.
  const message = mask(openings.find(Boolean) ?? "")
    .replaceAll(/\s+/g, " ")
    .trim();
  const cause = causeOf({ name, status }, openings.join("\n"));
  return { cause, message: message.slice(0, messageCharacters) };
}
