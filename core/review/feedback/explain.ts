import type { ActionView } from "../../outbox/action.ts";
import { counted } from "../../platform/wording.ts";
import { type Delivery, quietReasons } from "./feedback.ts";
import type { PostingView } from "./view.ts";

const deliveries: Record<Delivery, string | null> = {
  delivered: "Posted",
  awaiting_approval: "Waiting for an admin's approval",
  queued: "In the outbox",
  rejected: "Turned down by an admin",
  failed: "Refused by the forge",
  withheld: null,
};

function countBy<Entry>(entries: Entry[], name: (entry: Entry) => string): [string, number][] {
  return Array.from(Map.groupBy(entries, name), ([key, group]) => [key, group.length]);
}

function sentenceFor(reason: string | null): string {
  const sentences: Record<string, string> = quietReasons;
  return sentences[reason ?? "not_composed"] ?? `${reason}.`;
}

function explainAction({ id, status, reason, detail }: ActionView): string[] {
  const cause = detail ?? reason;
  if (status === "failed") return [`Action ${id} failed, and an admin can retry it: ${cause}`];
  if (status === "unconfirmed") return [`Action ${id} may have landed, so is not sent again yet.`];
  return status === "pending" && cause ? [`Action ${id} is waiting: ${cause}`] : [];
}

/** Why something was or was not posted, in sentences. */
export function explainPosting(
  { composition, feedback, actions }: Omit<PostingView, "explanation">,
  deliveryPaused: boolean,
): string[] {
  if (!composition && feedback.length === 0) return ["No review has had its feedback composed."];

  const going = feedback.filter(({ status }) => status !== "withheld");
  const quiet = [
    ...feedback.filter(
      (piece) => !going.includes(piece) && piece.reviewId === composition?.reviewId,
    ),
    ...(composition?.quiet ?? []).filter(({ reason }) => reason !== "already_said"),
  ];
  const sentences = [
    ...countBy(going, ({ status }) => deliveries[status] ?? status).map(
      ([status, count]) => `${status}: ${counted(count, "problem")}.`,
    ),
    ...countBy(quiet, ({ reason }) => sentenceFor(reason)).map(
      ([sentence, count]) => `Not posted: ${counted(count, "problem")}. ${sentence}`,
    ),
    ...actions.flatMap(explainAction),
  ];
  if (deliveryPaused && actions.some(({ status }) => status === "pending")) {
    sentences.push("Delivery is paused in this workspace.");
  }

  const onWork = composition?.decisions.find(({ destination }) => destination === "on_work");
  return sentences.length > 0 ? sentences : [sentenceFor(onWork?.reason ?? null)];
}
