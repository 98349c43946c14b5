import type { OccasionName } from "../../forges/record.ts";
import type { WorkspaceSettings } from "../../platform/settings.ts";
import type { Occasion, QuietWindow } from "./state.ts";

export type WindowSettings = Pick<WorkspaceSettings, "quietWindowMs" | "quietWindowCapMs">;

function neverWaits(name: string): boolean {
  const prompt: string[] = ["requested", "merged", "closed", "submitted"] satisfies OccasionName[];
  return prompt.includes(name);
}

/** Newer events push the close back, but never past the cap. */
function windowClosesAt(
  window: Pick<QuietWindow, "firstEventAt" | "newestEventAt">,
  settings: WindowSettings,
): number {
  return Math.min(
    window.newestEventAt + settings.quietWindowMs,
    window.firstEventAt + settings.quietWindowCapMs,
  );
}

export function mergeOccasions(occasions: Occasion[]): Occasion[] {
  return [...new Map(occasions.map((occasion) => [JSON.stringify(occasion), occasion])).values()];
}

export function joinWindow(
  window: QuietWindow | null,
  occasion: Occasion,
  event: { eventId: string; receivedAt: number },
  settings: WindowSettings,
): QuietWindow {
  const occasions = mergeOccasions([...(window?.occasions ?? []), occasion]);
  const span = {
    firstEventAt: window?.firstEventAt ?? event.receivedAt,
    newestEventAt: event.receivedAt,
  };
  const prompt = occasions.some(({ name }) => neverWaits(name));
  // What CI reports costs no model call, so it neither waits nor keeps the others waiting.
  const reported = occasion.name === "reported" && (window?.closesAt ?? event.receivedAt);
  const closesAt = prompt ? event.receivedAt : reported || windowClosesAt(span, settings);
  return { ...span, occasions, newestEventId: event.eventId, closesAt, blocked: false };
}
