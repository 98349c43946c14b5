import { and, eq, sql } from "drizzle-orm";
import { type OccasionRow, occasions } from "../../../../adapters/forges/tables.ts";
import { type Reading, reading } from "../../../../adapters/platform/database.ts";
import type { OccasionName, OccasionReason, WorkRecord } from "../../../../core/forges/record.ts";
import { offeredOf } from "../../../../core/forges/revision.ts";
import {
  type Occasion,
  type OpenReview,
  withReported,
} from "../../../../core/review/intake/state.ts";
import { joinWindow, type WindowSettings } from "../../../../core/review/intake/window.ts";
import type { WorkStep } from "./step.ts";

export interface Moment {
  eventId: string;
  receivedAt: number;
}

type Disposition = Pick<OccasionRow, "status" | "reason"> & Partial<Pick<OccasionRow, "reviewId">>;

function store(
  step: WorkStep,
  { eventId, receivedAt }: Moment,
  row: Disposition & Pick<OccasionRow, "name" | "record">,
): void {
  const place = { id: eventId, workspaceId: step.item.workspaceId, itemId: step.item.id };
  step.write(step.db.insert(occasions).values({ ...place, ...row, createdAt: receivedAt }));
}

const comeInBursts: OccasionName[] = ["pushed", "edited", "checks"];

/** The item's row holds 2 MB, and a window and a review each add a copy. A longer record takes a row. */
const recordCharactersInState = 50_000;

/** Puts an occasion in the quiet window, and retains the record that its review will read. */
export function offer(
  step: WorkStep,
  occasion: Occasion,
  moment: Moment,
  record: WorkRecord,
  settings: WindowSettings,
): void {
  const { db, state } = step;
  const { name } = occasion;
  const before = state.window?.repeatable;
  const retained = withReported(record, state);
  const fits = JSON.stringify(retained).length <= recordCharactersInState;
  state.window = joinWindow(state.window, occasion, moment, settings);
  if (fits) state.window.record = retained;
  if (!occasion.request?.silent && name !== "reported") state.offered = offeredOf(record);
  if (name === "opened") state.opened = true;

  const waiting = { status: "waiting", reason: "quiet_window" } as const;
  const { supplied } = retained;
  const blobs = Object.keys(supplied).length > 0 ? { supplied } : null;
  const kept = fits ? blobs : retained;
  const shares = !kept && comeInBursts.includes(name);
  if (shares && before?.name === name) {
    const repeats = sql`json_insert(coalesce(${occasions.repeats}, '[]'), '$[#]', ${moment.eventId})`;
    step.write(
      db
        .update(occasions)
        .set({ ...waiting, repeats })
        .where(eq(occasions.id, before.id)),
    );
    state.window.repeatable = before;
    return;
  }

  store(step, moment, { ...waiting, name, record: kept });
  if (shares) state.window.repeatable = { id: moment.eventId, name };
}

export function withhold(
  step: WorkStep,
  name: OccasionName,
  moment: Moment,
  reason: OccasionReason,
): void {
  store(step, moment, { status: "withheld", reason, name, record: null });
}

export function settleWaiting(step: WorkStep, disposition: Disposition): void {
  const waiting = and(eq(occasions.itemId, step.item.id), eq(occasions.status, "waiting"));
  step.write(step.db.update(occasions).set(disposition).where(waiting));
}

/** Changes what is said of the occasions that a review was started for. */
export function resettle(step: WorkStep, reviewId: string, disposition: Disposition): void {
  const started = and(eq(occasions.itemId, step.item.id), eq(occasions.reviewId, reviewId));
  step.write(step.db.update(occasions).set(disposition).where(started));
}

export function retainedRecord(
  { db }: WorkStep,
  { record, eventId }: OpenReview,
): Reading<WorkRecord | null> {
  if (record) return reading([], () => record);

  const query = db
    .select({ record: occasions.record })
    .from(occasions)
    .where(eq(occasions.id, eventId));
  return reading([query], ([[row]]) => (row?.record && "kind" in row.record ? row.record : null));
}
