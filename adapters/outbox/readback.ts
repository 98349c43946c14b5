import type { CheckReport } from "../../core/forges/checks.ts";
import { type ForgeFailure, isForgeFailure, isPassing } from "../../core/forges/failure.ts";
import type { Forge } from "../../core/forges/forge.ts";
import { replyName } from "../../core/forges/talk.ts";
import type { ActionReport, Copies } from "../../core/outbox/action.ts";
import { markerOf } from "../../core/outbox/marker.ts";
import { checkOf, copyOf, type ForgeAction, setbackOf } from "./write.ts";

function cannotTell(failure: ForgeFailure): ActionReport {
  return { result: "unknown", ...setbackOf(failure) };
}

const tooManyComments: ActionReport = {
  result: "unknown",
  reason: "readback_incomplete",
  detail: "The work has more comments than Assay reads, so a missing marker proves nothing.",
  retryAfterMs: null,
};

async function readCheck(forge: Forge, sent: CheckReport, lookedAt: number): Promise<ActionReport> {
  const listed = await forge.checks(sent.commit);
  if (isForgeFailure(listed)) return cannotTell(listed);

  const found = listed.own.some(
    ({ name, summary, state }) =>
      name === sent.name &&
      summary === sent.title &&
      ["failed", "cancelled"].includes(state) ===
        ["failure", "cancelled"].includes(sent.conclusion) &&
      (state === "pending") === (sent.conclusion === "pending"),
  );
  return found ? { result: "found", copies: {} } : { result: "absent", copies: {}, lookedAt };
}

/**
 * Looks for an action's markers, on every page, in our own account's comments. Where the forge has
 * `acknowledged` the write, or will not name the account (as for an installation's token), the oldest
 * comment with a marker is ours: a marker is random, so nobody could know it sooner.
 */
export async function readBack(
  forge: Forge,
  { id, order }: ForgeAction,
  acknowledged: boolean,
): Promise<ActionReport> {
  const lookedAt = Date.now();
  if (order.type === "check_run") return readCheck(forge, checkOf(order), lookedAt);

  const [self, listed] = await Promise.all([
    acknowledged ? null : forge.self(),
    "on" in order
      ? forge.comments(order.on, order.type === "comment" ? "work" : undefined)
      : forge.comments({ kind: "pull_request", number: order.number }, "line"),
  ]);
  if (isForgeFailure(self) && isPassing(self)) return cannotTell(self);
  if (isForgeFailure(listed)) return cannotTell(listed);

  const own = listed.comments.filter(
    ({ author }) => !self || isForgeFailure(self) || author?.id === self.id,
  );
  const only = order.type === "reply" ? replyName : "main";
  const names = order.type === "notes" ? order.notes.map(({ name }) => name) : [only];
  const copies: Copies = {};
  for (const name of names) {
    const marker = markerOf(id, name);
    const comment = own.find(({ body }) => body.includes(marker));
    if (comment) copies[name] = copyOf(comment);
  }

  if (names.every((name) => copies[name])) return { result: "found", copies };
  return listed.complete ? { result: "absent", copies, lookedAt } : tooManyComments;
}
