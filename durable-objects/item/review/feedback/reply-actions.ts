import { and, eq, gte, lt } from "drizzle-orm";
import { actions } from "../../../../adapters/outbox/tables.ts";
import { policyReading } from "../../../../adapters/review/feedback/policy.ts";
import { forgeNameOf } from "../../../../core/forges/record.ts";
import type { Clearance } from "../../../../core/outbox/action.ts";
import { derivedId } from "../../../../core/platform/digest.ts";
import { feedbackLimits } from "../../../../core/platform/limits.ts";
import { dayMs, hourMs } from "../../../../core/platform/time.ts";
import {
  type Asking,
  type ReplyRefusal,
  repliesAreOn,
} from "../../../../core/review/feedback/replies/command.ts";
import { refusalBodies, replyBody } from "../../../../core/review/feedback/replies/wording.ts";
import { queueAction } from "../../outbox/actions.ts";
import type { Step } from "../../platform/kind.ts";

export const replyTag = "reply";

/** The outbox takes a key once, which is what makes an answer go out once. */
async function queue(
  step: Step<unknown>,
  asking: Asking,
  key: string,
  body: string,
): Promise<void> {
  const { db, item } = step;
  const on = forgeNameOf(item);
  const policy = await step.settings(policyReading(db, item.workspaceId, item.projectId));
  if (!on || !repliesAreOn(policy)) return;

  queueAction(step, {
    key,
    project: { id: policy.projectId ?? "", connectionId: policy.connectionId },
    order: { type: "reply", on, threadId: asking.threadId, body: replyBody(asking, body) },
    gated: true,
    tag: replyTag,
  });
}

export function queueReply(step: Step<unknown>, asking: Asking, body: string): Promise<void> {
  const comment = derivedId("cmt", asking.commentId, asking.account.id);
  return queue(step, asking, `reply/${step.item.id}/${comment}`, body);
}

/**
 * Anyone can earn a refusal, so they are rationed: a person is turned away once a day on one piece of
 * work, and a project posts only so many a day. The notice of the hourly limit goes once an hour.
 */
export async function queueRefusal(
  step: Step<unknown>,
  asking: Asking,
  refusal: ReplyRefusal,
): Promise<void> {
  const { db, item, now } = step;
  const body = refusalBodies[refusal];
  if (refusal === "rate_limited") {
    return queue(step, asking, `reply/${item.id}/limit/${Math.floor(now / hourMs)}`, body);
  }

  const today = `refusal/${item.projectId}/${Math.floor(now / dayMs)}/`;
  const ofToday = and(
    eq(actions.workspaceId, item.workspaceId),
    gte(actions.key, today),
    lt(actions.key, `${today}~`),
  );
  if ((await db.$count(actions, ofToday)) >= feedbackLimits.refusalsPerDay) return;
  const slip = refusal === "no_note_named" ? asking.commentId : refusal;
  return queue(step, asking, today + derivedId("ref", item.id, asking.account.id, slip), body);
}

/** Posting may have been turned off while a reply waited. */
export async function clearReply({ db, item, settings }: Step<unknown>): Promise<Clearance> {
  const on = repliesAreOn(await settings(policyReading(db, item.workspaceId, item.projectId)));
  return on ? { answer: "send" } : { answer: "withhold", reason: "mode_off" };
}
