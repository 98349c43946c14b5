import { type ForgeFailure, isForgeFailure } from "../../../../core/forges/failure.ts";
import { isBodyCut, maskedRecord, type WorkRecord } from "../../../../core/forges/record.ts";
import { matchingPaths } from "../../../../core/platform/diffs/paths.ts";
import { isWithholding } from "../../../../core/review/examine/admission/admit.ts";
import { factsOf } from "../../../../core/review/examine/scripts/script.ts";
import {
  type Capture,
  type CheckoutName,
  checkoutAt,
  type Withholding,
} from "../../../../core/review/examine/sources/capture.ts";
import {
  addsMarks,
  captureChange,
  type FileReaders,
  refusingMarks,
  type SuppliedFiles,
  suppliedFiles,
} from "../../../../core/review/examine/sources/change.ts";
import { descriptionOf } from "../../../../core/review/examine/sources/contracts.ts";
import { reviewFromForge } from "../../../../core/review/examine/sources/forge.ts";
import { exposedWithin } from "../../../../core/review/examine/sources/history.ts";
import { passage } from "../../../../core/review/examine/sources/passages.ts";
import { withholding } from "../../../../core/review/examine/sources/readiness.ts";
import {
  isFindingsKind,
  type Passage,
  type SourceKind,
  type Sources,
  type TextSourceKind,
} from "../../../../core/review/examine/sources/sources.ts";
import type { ReviewScope } from "../../../../core/review/practices/scope.ts";
import {
  confirmHead,
  fillIn,
  forgeFiles,
  forgeReaders,
  type Read,
  withHistory,
} from "./forge-sources.ts";
import type { Host } from "./host.ts";
import { unlessPassing } from "./setback.ts";

/** Null when the work has no such source. */
type Captured = Read | Withholding | null;

const whole = (source: Sources[TextSourceKind]): Read => ({ source, complete: true });

function lacking({ failed, detail }: ForgeFailure): Withholding | null {
  return failed === "unsupported" ? null : withholding("source_unavailable", detail);
}

/** Work that brought its own sources may name commits that no forge has. */
function isSupplied({ supplied }: WorkRecord): boolean {
  return Object.keys(supplied).some((kind) => kind !== "requirement" && !isFindingsKind(kind));
}

/** The record's text is masked already, and only its marks still tell what stood there. */
function recordedDescription(record: WorkRecord): Sources["description"] {
  const masked = maskedRecord(record);
  const { title, body } = descriptionOf(masked.title, masked.body);
  return {
    title: { ...title, credentials: masked.credentials?.title ?? [] },
    body: { ...body, credentials: masked.credentials?.body ?? [] },
  };
}

async function captureOne(host: Host, record: WorkRecord, kind: TextSourceKind): Promise<Captured> {
  const digest = record.supplied[kind];
  if (digest) {
    const source = await host.supplied<Sources[TextSourceKind]>(digest);
    if (!source && isFindingsKind(kind)) return null;
    if (!source)
      return withholding("occasion_evidence_unavailable", `The supplied ${kind} has expired.`);
    if (kind !== "description") return whole(source);
    return whole({ ...recordedDescription(record), body: source as Passage });
  }

  if (kind === "description")
    return { source: recordedDescription(record), complete: !isBodyCut(maskedRecord(record)) };
  if (kind === "requirement") {
    const words = await host.requirement(record);
    return words ? whole(passage("requirement", words)) : null;
  }

  const forge = isSupplied(record) ? null : unlessPassing(await host.forge());
  const read = !forge || isForgeFailure(forge) ? forge : await forgeReaders[kind]?.(forge, record);
  const settled = unlessPassing(read ?? null);
  const captured = isForgeFailure(settled) ? lacking(settled) : settled;
  return !captured && kind === "review" && record.review
    ? whole(reviewFromForge(record, []))
    : captured;
}

async function checkoutOf(
  host: Host,
  record: WorkRecord,
  ignored: string[],
): Promise<CheckoutName | null> {
  const digest = record.supplied.checkout;
  const id = digest && (await host.supplied<string>(digest));
  if (id) return { id, commit: null, ignored };

  const { projectId } = host;
  if (!projectId || !record.head || isSupplied(record)) return null;
  return isForgeFailure(await host.forge()) ? null : checkoutAt(projectId, record.head, ignored);
}

async function filesOf(host: Host, record: WorkRecord): Promise<FileReaders> {
  const forge = isSupplied(record) ? null : await host.forge();
  if (forge && !isForgeFailure(forge)) return forgeFiles(forge, record);

  const digest = record.supplied.files;
  return suppliedFiles(digest ? await host.supplied<SuppliedFiles>(digest) : undefined);
}

/** A stranger's work, or an attempt at a requirement: neither may excuse itself. */
async function isUnvouched(host: Host, record: WorkRecord): Promise<boolean> {
  if (
    (!record.trusted && (record.fork || record.kind !== "pull_request")) ||
    record.supplied.requirement
  )
    return true;
  return (await host.requirement(record)) !== null;
}

export async function completeRecord(host: Host, record: WorkRecord): Promise<WorkRecord> {
  const baseless = record.head !== null && record.base === null;
  const unvouched = record.kind === "issue" && !record.trusted;
  const incomplete = baseless || unvouched || record.author?.login === "";
  if (isSupplied(record) || !incomplete) return record;

  const forge = await host.forge();
  return isForgeFailure(forge) ? record : fillIn(forge, record);
}

/** Captures these kinds and no others. The checkout is only named, and fetched when it is used. */
export async function captureSources(
  host: Host,
  record: WorkRecord,
  kinds: SourceKind[],
  scope: ReviewScope,
): Promise<Capture> {
  const texts = kinds.filter((kind) => kind !== "checkout" && kind !== "rules");
  const captured = new Map(
    await Promise.all(
      texts.map(async (kind) => [kind, await captureOne(host, record, kind)] as const),
    ),
  );

  const listed = texts.filter(
    (kind) => (kind === "diff" || kind === "commits") && captured.get(kind),
  );
  const forge = listed.length > 0 && !isSupplied(record) ? await host.forge() : null;
  const unconfirmed = forge && !isForgeFailure(forge) && (await confirmHead(forge, record));
  if (unconfirmed) for (const kind of listed) captured.set(kind, lacking(unconfirmed));

  // Any call to a model is given context and tools from it.
  const wantsCheckout = kinds.includes("checkout") || (kinds.length > 0 && (await host.model()));
  const capture: Capture = {
    record: factsOf(record),
    sources: {},
    missing: {},
    cutShort: [],
    checkout: wantsCheckout ? await checkoutOf(host, record, scope.ignorePaths) : null,
  };
  for (const [kind, read] of captured) {
    if (!read) continue;
    if (isWithholding(read)) capture.missing[kind] = read;
    else Object.assign(capture.sources, { [kind]: read.source });
    if ("complete" in read && !read.complete) capture.cutShort.push(kind);
  }
  capture.sources.diff &&= await captureChange(
    capture.sources.diff,
    await filesOf(host, record),
    scope,
  );
  const { commits, diff } = capture.sources;
  if (commits && diff) {
    const read = forge && !isForgeFailure(forge) ? await withHistory(forge, commits) : commits;
    const ignored = matchingPaths(scope.ignorePaths);
    capture.sources.commits = exposedWithin(read, (path) => !ignored(path));
  }
  const unvouched = addsMarks(capture) && (await isUnvouched(host, record));
  const marked = unvouched ? refusingMarks(capture) : capture;
  // Work that scripts settle never loads the reader of Markdown.
  return kinds.includes("rules")
    ? (await import("./rules.ts")).withRules(host, record, marked, scope)
    : marked;
}
