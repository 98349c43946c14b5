import { Buffer } from "node:buffer";
import type * as z from "zod";
import {
  isRefusal,
  parseInput,
  parseJson,
  type Refusal,
  refuse,
} from "../../../platform/api/refusal.ts";
import { parsingUnifiedDiff } from "../../../platform/diffs/parse.ts";
import { linksIn, withLinks } from "../../../platform/diffs/stand-ins.ts";
import { reviewLimits } from "../../../platform/limits.ts";
import { atOnce, type Steps } from "../../../platform/steps.ts";
import type { SuppliedFiles } from "./change.ts";
import {
  checksContract,
  commitsContract,
  discussionContract,
  filesContract,
  reviewContract,
  rulesContract,
} from "./contracts.ts";
import { passage } from "./passages.ts";
import type { FindingsKind, Passage, Sources } from "./sources.ts";

/** A supplied source as it is stored. A description's title is the record's. */
export type Supplied = Omit<Sources, "description" | "file" | "rules" | FindingsKind> & {
  description: Passage;
  files: SuppliedFiles;
  /** Files of the base, among which the rules are found. */
  rules: Passage[];
  /** The id that the upload of a checkout was answered with. */
  checkout: string;
};

type Reader<Value> = (text: string, field: string) => { value: Value } | Refusal;

function invalid(field: string, message: string): Refusal {
  const errors = [{ field, message }];
  return refuse("invalid", "invalid_request", `${field}: ${message}`, { errors });
}

function json<Value>(contract: z.ZodType<Value>): Reader<Value> {
  return (text, field) => {
    const parsed = parseJson(text, field);
    if (isRefusal(parsed)) return parsed;
    const checked = parseInput(contract, parsed.value, "its JSON");
    return isRefusal(checked) ? invalid(field, checked.detail) : checked;
  };
}

function* readDiff(text: string, field: string): Steps<{ value: Supplied["diff"] } | Refusal> {
  const diff = yield* parsingUnifiedDiff(text);
  return "malformed" in diff
    ? invalid(field, diff.malformed)
    : { value: withLinks(diff, linksIn(text)) };
}

const readers: { [Kind in Exclude<keyof Supplied, "diff">]: Reader<Supplied[Kind]> } = {
  description: (text) => ({ value: passage("description", text) }),
  requirement: (text) => ({ value: passage("requirement", text) }),
  files: json(filesContract),
  rules: json(rulesContract),
  commits: json(commitsContract),
  checks: json(checksContract),
  discussion: json(discussionContract),
  review: json(reviewContract),
  checkout: (text, field) =>
    /^[0-9a-f]{64}$/.test(text)
      ? { value: text }
      : invalid(field, "give the id that uploading the checkout returned"),
};

/** Checks and masks a source that came as text. */
function* readingSupplied(kind: string, text: string): Steps<{ value: unknown } | Refusal> {
  const field = `sources.${kind}`;
  if (kind !== "diff" && !Object.hasOwn(readers, kind)) {
    return invalid(field, `is no kind of source; use diff, ${Object.keys(readers).join(", ")}`);
  }
  if (Buffer.byteLength(text) > reviewLimits.suppliedSourceBytes) {
    const detail = `${field}: is past the limit of ${reviewLimits.suppliedSourceBytes} bytes`;
    return refuse("too_large", "source_too_large", detail);
  }

  const bare = text.replace(/^\uFEFF/, "");
  return kind === "diff"
    ? yield* readDiff(bare, field)
    : readers[kind as keyof typeof readers](bare, field);
}

/** For a host that keeps its sources in memory. */
export function readSupplied<Kind extends keyof Supplied>(
  kind: Kind,
  text: string,
): { value: Supplied[Kind] } | Refusal {
  return atOnce(readingSupplied(kind, text)) as { value: Supplied[Kind] } | Refusal;
}

/** What it returns goes on the `sources` shelf, with its digest in `record.supplied`. */
export function* preparingSupplied(
  kind: string,
  text: string,
): Steps<{ stored: string } | Refusal> {
  const read = yield* readingSupplied(kind, text);
  return isRefusal(read) ? read : { stored: JSON.stringify(read.value) };
}
