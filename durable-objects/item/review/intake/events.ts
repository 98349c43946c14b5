import { workspaceReading } from "../../../../adapters/platform/workspaces.ts";
import type { ChecksNews } from "../../../../core/forges/commit.ts";
import type { WorkChange, WorkChangeName } from "../../../../core/forges/record.ts";
import type { WorkComment, WorkThread } from "../../../../core/forges/talk.ts";
import { digestOf } from "../../../../core/platform/digest.ts";
import type { ReceivedEvent } from "../../../../core/platform/item.ts";
import { isWorking } from "../../../../core/review/intake/lease.ts";
import { ruleOnChange } from "../../../../core/review/intake/occasion.ts";
import { takeChange, versionOf } from "../../../../core/review/intake/ordering.ts";
import type { ReportedSources, ReviewRequest } from "../../../../core/review/intake/state.ts";
import type { WindowSettings } from "../../../../core/review/intake/window.ts";
import type { AbsorbedEvent } from "../../platform/kind.ts";
import { tellParts } from "../../platform/parts.ts";
import { type Moment, offer, settleWaiting, withhold } from "./occasions.ts";
import { takeRequest } from "./requests.ts";
import { cancelReview, readPulses, replaceReview } from "./runs.ts";
import type { WorkStep } from "./step.ts";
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
  if (event.name === "reported") return { head: (event.data as ReportedSources).head };
  if (event.name.startsWith("thread_")) return { commentId: (event.data as WorkThread).commentId };
  if (event.name !== "commented") return event.data;
  const { id, url } = event.data as WorkComment;
  return { id, url };
}

/** A review that is not working yet gives way to newer work; one that is working gets a while to finish. */
function stopOutdatedReview(step: WorkStep): void {
  const { review, record } = step.state;
  if (!review || !record || isWorking(review, readPulses(step.local, review))) return;

  const wanted = review.occasions.some(({ name }) => name === "closed" || name === "requested");
  const abandoned = record.state === "closed" && !wanted;
  if (abandoned || (record.state !== "open" && review.waitsForBudget)) {
    cancelReview(step, review, "work_closed", "The work was closed while its review waited.");
  } else if (review.version !== versionOf(record) && step.state.window) {
    replaceReview(step, review);
  }
}

export function absorbChange(
  step: WorkStep,
  name: WorkChangeName,
  change: WorkChange,
  moment: Moment,
  settings: WindowSettings,
): void {
  const { state } = step;
  const { stale, record, formerHeads, formerPeople } = takeChange(state, name, change);
  Object.assign(state, { record, formerHeads, formerPeople });
  step.describe({ title: record.title, url: record.url });

  if (record.state === "closed" && !stale && state.window) {
    settleWaiting(step, { status: "withheld", reason: "work_closed" });
    state.window = null;
  }

  const ruling = ruleOnChange(name, { record, stale }, state);
  if (ruling && "withheld" in ruling) withhold(step, ruling.withheld, moment, ruling.reason);
  if (ruling && "occasion" in ruling) offer(step, ruling.occasion, moment, record, settings);
  if (!stale) stopOutdatedReview(step);
}

function absorbReported(
  step: WorkStep,
  { head, sequence, sources }: ReportedSources,
  moment: Moment,
  settings: WindowSettings,
): void {
  const { state } = step;
  const { record, reported } = state;
  if (record?.head !== head || sequence <= (reported?.sequence ?? 0)) return;

  state.reported = { head, sequence, sources };
  const known = digestOf(sources) === digestOf(reported?.head === head ? reported.sources : {});
  if (known || record.state !== "open") return;
  offer(step, { name: "reported", fresh: false }, moment, record, settings);
}

export async function absorbEvents(step: WorkStep, events: AbsorbedEvent[]): Promise<void> {
  const settings = (): Promise<WindowSettings> =>
    step.settings(workspaceReading(step.db, step.item.workspaceId));

  for (const event of events) {
    const { record } = step.state;
    if (isChange(event)) {
      absorbChange(step, event.name as WorkChangeName, event.data, event, await settings());
    } else if (event.name === "requested") {
      takeRequest(step, event.data as ReviewRequest, event, await settings());
    } else if (event.name === "reported") {
      absorbReported(step, event.data as ReportedSources, event, await settings());
    } else if (event.name === "checks" && record?.head === (event.data as ChecksNews).commit) {
      offer(step, { name: "checks", fresh: false }, event, record, await settings());
    }
    keepVouched(step, event);
    await tellParts(step, event);
  }
}
