/** Why an event has not led to a review, or not yet. None of them says anything about the work. */
export const occasionReasons = {
  quiet_window: "It waits in the quiet window, so that events which follow can join it.",
  review_in_progress: "It waits for the item's earlier review to end.",
  replaced: "A newer state of the work had already arrived.",
  already_current: "Every practice that it selects already has a current observation.",
  checks_pending: "The practices that it selects wait for the head's checks to settle.",
  no_practice_selected: "No practice that is on is reviewed on this event, in this state.",
  project_out_of_scope: "The project is outside the review scope.",
  person_out_of_scope: "The person whose work this is lies outside the review scope.",
  dependency_bot: "The review scope says that a dependency bot's work is reviewed only on request.",
  stranger: "The review scope says that a stranger's work is reviewed only on request.",
  work_closed: "The work was closed before its review began.",
  rate_limited: "This item had too many requests within the hour.",
  occasion_evidence_unavailable: "The record that was kept with the event is gone.",
} as const;
export type OccasionReason = keyof typeof occasionReasons;
