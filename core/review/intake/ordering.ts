import type { Account, WorkChange, WorkChangeName, WorkRecord } from "../../forges/record.ts";
import { digestOf } from "../../platform/digest.ts";
import type { WorkState } from "./state.ts";

const formerHeadsKept = 50;
const formerPeopleKept = 50;

type Known = Pick<WorkState, "record" | "formerHeads" | "formerPeople">;

/** Forges stamp changes to the second, so equal stamps are settled by what the change says. */
function isNewer(
  { record, formerHeads }: Known,
  name: WorkChangeName,
  change: WorkChange,
): boolean {
  const next = change.record;
  if (!record) return true;
  if (record.state === "merged" && next.state !== "merged") return false;
  if (next.updatedAt !== record.updatedAt) return next.updatedAt > record.updatedAt;

  if (name === "opened") return false;
  if (record.state === "closed" && next.state === "open") return name === "reopened";
  if (next.head === record.head || next.state !== record.state) return true;
  return next.head === null || !formerHeads.includes(next.head);
}

function peopleOf(record: WorkRecord | null): Account[] {
  return [record?.author, record?.merger, ...(record?.assignees ?? [])].flatMap((one) => one ?? []);
}

function formerPeopleOf(known: Known, record: WorkRecord): Account[] | undefined {
  const present = peopleOf(record);
  const former = [...(known.formerPeople ?? []), ...peopleOf(known.record)].filter(
    ({ id, login }) => !present.some((one) => one.id === id && one.login === login),
  );
  return former.length > 0 ? former.slice(-formerPeopleKept) : undefined;
}

/** What is known once a change has arrived, in whatever order changes arrive. */
export function takeChange(
  known: Known,
  name: WorkChangeName,
  change: WorkChange,
): Known & { record: WorkRecord; stale: boolean } {
  const stale = !isNewer(known, name, change);
  const record = stale && known.record ? known.record : change.record;

  const heads = [...known.formerHeads, known.record?.head, change.previousHead];
  const former = heads.filter((head): head is string => Boolean(head) && head !== record.head);
  return {
    record,
    stale,
    formerHeads: [...new Set(former)].slice(-formerHeadsKept),
    formerPeople: formerPeopleOf(known, record),
  };
}

/** What a review of this record is a review of. */
export function versionOf({ head, title, body, supplied }: WorkRecord): string {
  return head ?? digestOf([title, body, supplied]).slice(0, 40);
}
