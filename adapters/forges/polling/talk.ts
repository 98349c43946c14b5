import type { WorkName } from "../../../core/forges/forge.ts";
import {
  addressOfRecord,
  type WorkRecord,
  workAddress,
  workEvent,
} from "../../../core/forges/record.ts";
import { type ForgeComment, markerPrefix } from "../../../core/forges/talk.ts";
import { type AddressedEvent, commentEvent, threadEvent } from "../../../core/forges/webhooks.ts";
import { itemIdOf } from "../../../core/platform/item.ts";
import { knownDeliveries } from "../../platform/events.ts";
import { findItem } from "../../platform/items.ts";
import { ifShown, type Look } from "./look.ts";

function newComments(comments: ForgeComment[], since: number): AddressedEvent["event"][] {
  return comments.flatMap(({ id, body, url, author, threadId, createdAt }) => {
    if (!author || createdAt < since || body.includes(markerPrefix)) return [];
    const opens = comments.find((other) => other.threadId === threadId)?.id === id;
    return commentEvent({
      id,
      body,
      url,
      author,
      canWrite: null,
      inReplyTo: opens ? null : threadId,
    });
  });
}

/** The comments, and the resolving of our notes, that the work's item has not been told of. */
export async function missedComments(
  { env, db, forge, place }: Look,
  name: WorkName,
  since: number,
): Promise<AddressedEvent[]> {
  const { comments = [] } = (await ifShown(forge.comments(name))) ?? {};
  const resolved = comments
    .filter(({ resolved, body }) => resolved && body.includes(markerPrefix))
    .map(({ threadId }) => threadEvent("thread_resolved", { commentId: threadId, by: null }, null));

  const events = [...newComments(comments, since), ...resolved];
  if (events.length === 0) return [];
  const itemId = itemIdOf(workAddress(place, name.kind, name.number));
  const ids = events.map(({ id }) => id);
  const known = await knownDeliveries({ env, db }, itemId, ids);
  return events
    .filter(({ id }) => !known.has(id))
    .map((event) => ({ kind: name.kind, name: String(name.number), event }));
}

export async function missedReviews(
  { db, forge, place }: Look,
  pullRequest: WorkRecord,
  since: number,
): Promise<AddressedEvent[]> {
  const missed: AddressedEvent[] = [];
  for (const record of (await ifShown(forge.reviews(pullRequest))) ?? []) {
    const { review, updatedAt } = record;
    if (!review || review.verdict === "dismissed" || updatedAt < since) continue;
    if (await findItem(db, place.workspaceId, itemIdOf(addressOfRecord(place, record)))) continue;
    missed.push({ kind: record.kind, name: review.id, event: workEvent("submitted", { record }) });
  }
  return missed;
}
