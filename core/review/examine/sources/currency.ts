import { digestOf } from "../../../platform/digest.ts";
import type { Definition } from "../../practices/definition.ts";
import type { Capture } from "./capture.ts";
import { developerOf } from "./readiness.ts";
import { fingerprintsOf, viewOf } from "./view.ts";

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
