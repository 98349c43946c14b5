import { isOwnCheck } from "../../../core/forges/checks.ts";
import type { CheckChange } from "../../../core/forges/commit.ts";
import type { WorkName } from "../../../core/forges/forge.ts";
import {
  type Account,
  type WorkChange,
  type WorkChangeName,
  workEvent,
} from "../../../core/forges/record.ts";
import { markerPrefix, type WorkComment } from "../../../core/forges/talk.ts";
import {
  type AddressedEvent,
  commentEvent,
  type Reading,
  type UnusedReason,
} from "../../../core/forges/webhooks.ts";
import { derivedId } from "../../../core/platform/digest.ts";
import type { OwnIdentity } from "./reader.ts";

export type Source = Extract<Reading, { outcome: "events" }>["repository"];

export function unused(reason: UnusedReason): Reading {
  return { outcome: "unused", reason };
}

export function oneEvent(repository: Source, event: AddressedEvent): Reading {
  return { outcome: "events", repository, events: [event] };
}

/** A token may be a person's own, so its account's comments are echoes only if they are marked. */
function isEcho(own: OwnIdentity, author: Account | null, body: string): boolean {
  return body.includes(markerPrefix) && (own.accountId === null || own.accountId === author?.id);
}

export function workChanged(source: Source, name: WorkChangeName, change: WorkChange): Reading {
  const { kind, review, number } = change.record;
  const event = workEvent(name, change);
  return oneEvent(source, { kind, name: review?.id ?? String(number), event });
}

export function reviewChanged(
  source: Source,
  own: OwnIdentity,
  name: WorkChangeName,
  { record }: WorkChange,
): Reading {
  if (isEcho(own, record.review?.reviewer ?? null, record.body)) return unused("own_echo");

  // A dismissal changes nothing else that an event's id is made from.
  const event = workEvent(name, { record });
  const id = record.review?.verdict === "dismissed" ? `${event.id}_dismissed` : event.id;
  const item = record.review?.id ?? "";
  return oneEvent(source, { kind: record.kind, name: item, event: { ...event, id } });
}

export function commented(
  source: Source,
  own: OwnIdentity,
  { kind, number }: WorkName,
  data: WorkComment,
): Reading {
  if (isEcho(own, data.author, data.body)) return unused("own_echo");
  return oneEvent(source, { kind, name: String(number), event: commentEvent(data) });
}

/** `marks` tell this change from the check's others, and from the same change of a later try. */
export function checkChanged(
  source: Source,
  commit: string,
  data: CheckChange,
  marks: (string | number | null | undefined)[],
): Reading {
  if (isOwnCheck(data.name)) return unused("own_echo");

  const id = derivedId("chk", data.name, ...marks.map((mark) => mark ?? null));
  const event = { id, name: "check_changed", data };
  return oneEvent(source, { kind: "commit", name: commit, event });
}
