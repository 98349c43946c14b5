import type { Account } from "../../../forges/record.ts";
import { digestOf } from "../../../platform/digest.ts";
import type { Definition, DeveloperRole } from "../../practices/definition.ts";
import { explain, isShortfall, type WithholdingReason } from "../admission/reasons.ts";
import type { WorkFacts } from "../scripts/script.ts";
import type { Capture, Withholding } from "./capture.ts";
import { type Check, type Rules, sourceKind } from "./sources.ts";
import { fingerprintsOf, needsOf, viewOf } from "./view.ts";

export function withholding(reason: WithholdingReason, detail?: string): Withholding {
  return { reason, detail: detail ?? explain(reason).sentence };
}

function holdersOf(role: DeveloperRole, record: WorkFacts): Account[] {
  if (role === "assignee") return record.assignees;
  const holder = {
    author: record.author,
    merger: record.merger,
    reviewer: record.review?.reviewer,
  };
  return [holder[role] ?? []].flat();
}

export function developerOf(role: DeveloperRole, record: WorkFacts | null): Account | null {
  const [only, another] = record ? holdersOf(role, record) : [];
  return only && !another ? only : null;
}

/** Work that came from no forge may name no author. It is then reviewed, and about nobody. */
export function unclearRole(role: DeveloperRole, record: WorkFacts): Withholding | null {
  const { length } = holdersOf(role, record);
  if (length === 1 || (role === "author" && record.number === null)) return null;

  const count = length === 0 ? `no known ${role}` : `${length} ${role}s`;
  return withholding("role_unclear", `The practice is about the ${role}, and this has ${count}.`);
}

function unsettled(checks: Check[] = []): Withholding | null {
  const any = (state: Check["state"]): boolean => checks.some((check) => check.state === state);
  if (checks.length === 0) return withholding("no_checks_reported");
  if (any("pending")) return withholding("checks_pending");
  return any("awaiting_approval") ? withholding("checks_awaiting_approval") : null;
}

export function absentSource(kind: string): Withholding {
  return withholding("source_not_offered", `The practice needs the ${kind}, and this has none.`);
}

/** No rule was read, though some may have been there. */
function rulesUnread({ unread }: Rules): Withholding {
  const fault = unread.find(({ reason }) => isShortfall(reason));
  const detail = `No written rule was read, and ${(fault ?? unread[0])?.path} was left out.`;
  return withholding(fault ? "source_incomplete" : "source_not_offered", detail);
}

/** Why the capture does not meet what the practice declares, or null if it does. */
export function unready(definition: Definition, capture: Capture): Withholding | null {
  const needs = needsOf(definition, capture);
  for (const kind of sourceKind.options) {
    const need = needs[kind];
    if (need === undefined || need === "optional") continue;

    const waiting = kind === "checks" && unsettled(capture.sources.checks);
    if (waiting) return waiting;
    const source = kind === "checkout" ? capture.checkout : capture.sources[kind];
    if (!source) return capture.missing[kind] ?? absentSource(kind);
    if (kind === "rules" && capture.sources.rules?.files.length === 0) {
      return rulesUnread(capture.sources.rules);
    }

    if (need !== "complete") continue;
    const { coverage } = viewOf({ ...definition, reads: { [kind]: need } }, capture, "model");
    if (!coverage.complete) {
      const detail = `The practice needs the whole ${kind}, and ${coverage.unread[0]?.path} is unread.`;
      return withholding("source_incomplete", detail);
    }
  }
  return null;
}

export type Fingerprints = Record<string, string>;

/**
 * All that can change a practice's observation. A script is also shown the record, so its standing
 * facts count, though not its head or its text, which the sources cover.
 */
export function fingerprintsFor(definition: Definition, capture: Capture): Fingerprints {
  const { script, about } = definition;
  const { record } = capture;
  const fingerprints = fingerprintsOf(viewOf(definition, capture, script ? "script" : "model"));
  if (!record || (!script && about === "author")) return fingerprints;

  const { state, draft, labels, baseRef, assignees, review } = record;
  const facts = script ? [state, draft, labels, baseRef, assignees, review] : [];
  return { ...fingerprints, record: digestOf([developerOf(about, record)?.id, facts]) };
}

/** An observation that read nothing of the checkout does not go stale with it. */
export function isCurrent(earlier: Fingerprints, now: Fingerprints, checkoutId?: string): boolean {
  const expected = "checkout" in earlier ? { ...now, checkout: checkoutId } : now;
  return digestOf(earlier) === digestOf(expected);
}
