import type { ObservationRow } from "../reviews/tables.ts";
import type { MarkRow } from "./tables.ts";

export function markOf(
  { id, workspaceId, itemId, practice, problems }: ObservationRow,
  marking: Pick<MarkRow, "reason" | "markedBy" | "createdAt">,
): MarkRow {
  const identities = problems.map(({ identity }) => identity);
  return { ...marking, observationId: id, workspaceId, itemId, practice, problems: identities };
}
