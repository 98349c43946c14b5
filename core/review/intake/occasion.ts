import {
  isMilestone,
  type OccasionName,
  type OccasionReason,
  type WorkChangeName,
  type WorkRecord,
} from "../../forges/record.ts";
import { type Offered, offeredOf } from "../../forges/revision.ts";
import type { Occasion } from "./state.ts";

type OccasionRuling =
  { occasion: Occasion } | { withheld: OccasionName; reason: OccasionReason } | null;

/**
 * Whether a change is an occasion for review, given the newest record. Any delivery may be the
 * first to show a new head, so a push or an edit is judged by what differs and not by its name.
 */
export function ruleOnChange(
  name: WorkChangeName,
  { record, stale }: { record: WorkRecord; stale: boolean },
  { offered, opened }: { offered: Offered | null; opened?: true },
): OccasionRuling {
  const withhold = (reason: OccasionReason): OccasionRuling =>
    name === "updated" ? null : { withheld: name, reason };

  if (name === "submitted") return { occasion: { name, fresh: false } };
  if (name === "merged" || name === "closed") {
    return record.state === name ? { occasion: { name, fresh: false } } : withhold("replaced");
  }
  if (record.state !== "open") return withhold("work_closed");

  // A poll and a late webhook can both tell of the opening.
  if (name !== "updated" && isMilestone(name) && !(name === "opened" && opened)) {
    const repeated = offered !== null && (stale || name === "opened");
    return { occasion: { name, fresh: !repeated } };
  }

  const now = offeredOf(record);
  if (!offered) return name === "updated" ? null : { occasion: { name, fresh: false } };
  if (offered.draft && !now.draft) return { occasion: { name: "ready", fresh: true } };
  if (now.head !== offered.head) return { occasion: { name: "pushed", fresh: false } };
  if (now.text !== offered.text) return { occasion: { name: "edited", fresh: false } };
  return withhold(stale ? "replaced" : "already_current");
}
