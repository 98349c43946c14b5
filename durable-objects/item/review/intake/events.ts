import { loadWorkspace } from "../../../../adapters/platform/workspaces.ts";
import type { ChecksNews } from "../../../../core/forges/commit.ts";
import type { WorkChange, WorkChangeName } from "../../../../core/forges/record.ts";
import type { WorkComment, WorkThread } from "../../../../core/forges/talk.ts";
import type { ReceivedEvent } from "../../../../core/platform/item.ts";
import { ruleOnChange } from "../../../../core/review/intake/occasion.ts";
import { takeChange, versionOf } from "../../../../core/review/intake/ordering.ts";
import type { ReviewRequest } from "../../../../core/review/intake/state.ts";
import type { WindowSettings } from "../../../../core/review/intake/window.ts";
import type { AbsorbedEvent } from "../../platform/kind.ts";
import { tellParts } from "../../work-parts.ts";
import { cancelReview, replaceReview } from "./cancel.ts";
import { type Moment, offer, settleWaiting, type WorkTurn, withhold } from "./occasions.ts";
import { takeRequest } from "./requests.ts";
import { keepVouched } from "./vouching.ts";

function isChange(event: ReceivedEvent): event is ReceivedEvent<WorkChange> {
  const { name, data } = event;
  return name !== "requested" && typeof data === "object" && data !== null && "record" in data;
}

/** The log never changes, so it keeps where the work stood and leaves out what people wrote. */
export function loggedData(event: ReceivedEvent): unknown {
  if (isChange(event)) {
    const { head, state, draft } = event.data.record;
    return { head, state, draft };
  }
  if (event.name === "requested") {
    const { record, by, ...request } = event.data as ReviewRequest;
    return request;
  }
  if (event.name.startsWith("thread_")) return { commentId: (event.data as WorkThread).commentId };
  if (event.name !== "commented") return event.data;
  const { id, url } = event.data as WorkComment;
  return { id, url };
}

/** A review that is not working yet gives way to newer work; one that is working finishes. */
function stopOutdatedReview(turn: WorkTurn): void {
  const { review, record } = turn.state;
  if (!review || !record || (review.phase !== "waiting" && review.phase !== "sent")) return;

  const wanted = review.occasions.some(({ name }) => name === "closed" || name === "requested");
  const abandoned = record.state === "closed" && !wanted;
  if (abandoned || (record.state !== "open" && review.waitsForBudget)) {
    cancelReview(turn, review, "work_closed", "The work was closed while its review waited.");
  } else if (review.version !== versionOf(record) && turn.state.window) {
    replaceReview(turn, review);
  }
}

export function absorbChange(
  turn: WorkTurn,
  name: WorkChangeName,
  change: WorkChange,
  moment: Moment,
  settings: WindowSettings,
): void {
  const { state } = turn;
  const { stale, record, formerHeads } = takeChange(state, name, change);
  Object.assign(state, { record, formerHeads });
  turn.describe({ title: record.title, url: record.url });

  if (record.state === "closed" && !stale && state.window) {
    settleWaiting(turn, { status: "withheld", reason: "work_closed" });
    state.window = null;
  }

  const ruling = ruleOnChange(name, { record, stale }, state.offered);
  if (ruling && "withheld" in ruling) withhold(turn, ruling.withheld, moment, ruling.reason);
  if (ruling && "occasion" in ruling) offer(turn, ruling.occasion, moment, record, settings);
  if (!stale) stopOutdatedReview(turn);
}

export async function absorbEvents(turn: WorkTurn, events: AbsorbedEvent[]): Promise<void> {
  const settings = await loadWorkspace(turn.db, turn.item.workspaceId);

  for (const event of events) {
    const { record } = turn.state;
    if (isChange(event)) {
      absorbChange(turn, event.name as WorkChangeName, event.data, event, settings);
    } else if (event.name === "requested") {
      takeRequest(turn, event.data as ReviewRequest, event, settings);
    } else if (event.name === "checks" && record?.head === (event.data as ChecksNews).commit) {
      offer(turn, { name: "checks", fresh: false }, event, record, settings);
    }
    keepVouched(turn, event);
    await tellParts(turn, event);
  }
}
