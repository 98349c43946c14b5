import { type CheckReport, isOwnCheck, ownCheckPrefix } from "../../core/forges/checks.ts";
import { type ForgeFailure, isForgeFailure, isPassing } from "../../core/forges/failure.ts";
import type { Forge } from "../../core/forges/forge.ts";
import { type ForgeComment, replyName } from "../../core/forges/talk.ts";
import type { ActionOrder, ActionReport, Copy, Setback } from "../../core/outbox/action.ts";
import { fitMarkdown, markerOf, withMarker } from "../../core/outbox/marker.ts";
import { feedbackLimits } from "../../core/platform/limits.ts";
import type { ActionRow } from "./tables.ts";

export type ForgeAction = Pick<ActionRow, "id" | "copies"> & {
  order: Exclude<ActionOrder, { type: "webhook" }>;
};

export function setbackOf(failure: ForgeFailure): Setback {
  const retryAfterMs = isPassing(failure) ? (failure.retryAfterMs ?? 0) : null;
  const reason = failure.failed === "unknown" ? "forge_unavailable" : failure.failed;
  return { reason, detail: failure.detail, retryAfterMs };
}

export function copyOf({ id, threadId, url }: ForgeComment): Copy {
  return { id, threadId, url };
}

export function checkOf(order: Extract<ActionOrder, { type: "check_run" }>): CheckReport {
  const name = isOwnCheck(order.name) ? order.name.slice(ownCheckPrefix.length) : order.name;
  return {
    commit: order.head,
    title: order.title,
    url: order.detailsUrl,
    name: `${ownCheckPrefix}${name}`,
    // The outbox may still hold a waiting door's check that was stored as neutral, which would pass.
    conclusion: order.title.endsWith(" is waiting for a judge") ? "pending" : order.conclusion,
    text: fitMarkdown(order.summary, feedbackLimits.bodyCharacters),
  };
}

function reportOf(answer: ForgeComment | ForgeFailure | null): ActionReport {
  if (!isForgeFailure(answer)) {
    return { result: "landed", copies: answer ? { main: copyOf(answer) } : {} };
  }
  return { result: answer.failed === "unknown" ? "unknown" : "refused", ...setbackOf(answer) };
}

function isGone(answer: unknown): boolean {
  return isForgeFailure(answer) && answer.failed === "not_found";
}

const copyGone: ActionReport = { result: "withheld", reason: "copy_deleted" };

/** Makes an action's write. `mayStart` says whether a further request may still begin. */
export async function writeToForge(
  forge: Forge,
  { id, order, copies }: ForgeAction,
  earlier: Copy | undefined,
  mayStart: () => boolean,
): Promise<ActionReport> {
  switch (order.type) {
    case "comment": {
      const body = withMarker(order.body, markerOf(id, "main"));
      if (earlier) {
        const edited = await forge.editComment(order.on, { id: earlier.id, place: "work" }, body);
        if (!isGone(edited)) return reportOf(edited);
        if (order.editOnly) return copyGone;
        if (!mayStart()) return tooLate;
      }
      return reportOf(await forge.postComment(order.on, body));
    }

    case "reply": {
      const body = withMarker(order.body, markerOf(id, replyName));
      if (order.threadId !== null) {
        const replied = await forge.reply(order.on, order.threadId, body);
        const closed = isGone(replied) || replied?.failed === "refused";
        if (!closed) return reportOf(replied);
        if (!mayStart()) return tooLate;
      }
      return reportOf(await forge.postComment(order.on, body));
    }

    case "notes": {
      const notes = order.notes
        .filter(({ name }) => !copies[name])
        .map(({ name, ...note }) => ({ ...note, body: withMarker(note.body, markerOf(id, name)) }));
      return reportOf(await forge.postNotes(order.number, order.head, notes));
    }

    case "note_edit": {
      const edited = await forge.editComment(
        { kind: "pull_request", number: order.number },
        { id: order.commentId, place: "line" },
        withMarker(order.body, markerOf(id, "main")),
      );
      return isGone(edited) ? copyGone : reportOf(edited);
    }

    case "check_run":
      return reportOf(await forge.setCheck(checkOf(order)));
  }
}

export const tooLate: ActionReport = {
  result: "refused",
  reason: "not_started",
  detail: "The request was not started in time, so it was not made.",
  retryAfterMs: 0,
};
