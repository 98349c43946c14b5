import type * as z from "zod";
import { admins } from "../../../../core/platform/access.ts";
import { apiLimits } from "../../../../core/platform/limits.ts";
import type { PageContext } from "../../../console/routing/page.ts";
import { usePage } from "../../../console/ui/drawing.ts";
import { sentence } from "../../../console/ui/words.ts";
import { type itemView, listItems } from "../items.ts";

export type ItemView = z.infer<typeof itemView>;

export function titleOf(item: ItemView | undefined): string {
  return item ? (item.title ?? sentence(item.kind)) : "Work that has been removed";
}

export function kindOf({ kind, number }: ItemView): string {
  return number === null ? sentence(kind) : `${sentence(kind)} #${number}`;
}

/** The items that some rows name, in one read. */
export async function itemsOf(
  { call }: PageContext,
  rows: { itemId: string }[],
): Promise<Map<string, ItemView>> {
  const ids = [...new Set(rows.map(({ itemId }) => itemId))];
  if (ids.length === 0) return new Map();

  const { data } = await call(listItems, { query: { ids: ids.join(), limit: apiLimits.pageRows } });
  return new Map(data.map((item) => [item.id, item]));
}

export function ItemLink({ of }: { of: ItemView | undefined }) {
  if (!of) return <span class="title">{titleOf(of)}</span>;
  return (
    <a class="title" href={`${usePage().base}/items/${of.id}`}>
      {titleOf(of)}
    </a>
  );
}

export function workTabs({ base, may }: PageContext): [string, string][] {
  const forAdmins: [string, string][] = [
    ["Backfills", `${base}/backfills`],
    ["Schedules", `${base}/schedules`],
  ];
  return [
    ["Items", `${base}/items`],
    ["Reviews", `${base}/reviews`],
    ...(may({ access: admins }) ? forAdmins : []),
  ];
}
