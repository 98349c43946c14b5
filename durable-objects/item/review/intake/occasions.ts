import { and, eq } from "drizzle-orm";
import { type OccasionRow, occasions } from "../../../../adapters/forges/tables.ts";
import type { OccasionName, OccasionReason, WorkRecord } from "../../../../core/forges/record.ts";
import { offeredOf } from "../../../../core/review/intake/occasion.ts";
import type { Occasion, WorkState } from "../../../../core/review/intake/state.ts";
import { joinWindow, type WindowSettings } from "../../../../core/review/intake/window.ts";
import type { Turn } from "../../platform/kind.ts";

export type WorkTurn = Turn<WorkState>;

export interface Moment {
  eventId: string;
  receivedAt: number;
}

type Disposition = Pick<OccasionRow, "status" | "reason"> & Partial<Pick<OccasionRow, "reviewId">>;

function store(
  turn: WorkTurn,
  { eventId, receivedAt }: Moment,
  row: Disposition & Pick<OccasionRow, "name" | "record" | "recordGone">,
): void {
  const place = { id: eventId, workspaceId: turn.item.workspaceId, itemId: turn.item.id };
  turn.write(turn.db.insert(occasions).values({ ...place, ...row, createdAt: receivedAt }));
}

/** Puts an occasion in the quiet window, and retains the record that its review will read. */
export function offer(
  turn: WorkTurn,
  occasion: Occasion,
  moment: Moment,
  record: WorkRecord,
  settings: WindowSettings,
): void {
  const { state } = turn;
  state.window = joinWindow(state.window, occasion, moment, settings);
  if (!occasion.request?.silent) state.offered = offeredOf(record);

  const waiting = { status: "waiting", reason: "quiet_window" } as const;
  store(turn, moment, { ...waiting, name: occasion.name, record, recordGone: null });
}

export function withhold(
  turn: WorkTurn,
  name: OccasionName,
  moment: Moment,
  reason: OccasionReason,
): void {
  store(turn, moment, { status: "withheld", reason, name, record: null, recordGone: "not_needed" });
}

export function settleWaiting(turn: WorkTurn, disposition: Disposition): void {
  const waiting = and(eq(occasions.itemId, turn.item.id), eq(occasions.status, "waiting"));
  turn.write(turn.db.update(occasions).set(disposition).where(waiting));
}

/** Changes what is said of the occasions that a review was started for. */
export function resettle(turn: WorkTurn, reviewId: string, disposition: Disposition): void {
  const started = and(eq(occasions.itemId, turn.item.id), eq(occasions.reviewId, reviewId));
  turn.write(turn.db.update(occasions).set(disposition).where(started));
}

export async function retainedRecord(turn: WorkTurn, eventId: string): Promise<WorkRecord | null> {
  const row = await turn.db
    .select({ record: occasions.record })
    .from(occasions)
    .where(eq(occasions.id, eventId))
    .get();
  return row?.record ?? null;
}
