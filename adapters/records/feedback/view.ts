import { iso } from "../../../core/api/shapes.ts";
import { stateOf } from "../../../core/feedback/state.ts";
import {
  type FeedbackView,
  feedbackView,
  type MarkView,
  markView,
} from "../../../core/feedback/view.ts";
import type { FeedbackRow, MarkRow } from "./tables.ts";

export function viewFeedback(row: FeedbackRow): FeedbackView {
  const times = { createdAt: iso(row.createdAt), deliveredAt: iso(row.deliveredAt) };
  return feedbackView.parse({ ...row, ...times, state: stateOf(row) });
}

export function viewMark(row: MarkRow): MarkView {
  return markView.parse({ ...row, createdAt: iso(row.createdAt) });
}
