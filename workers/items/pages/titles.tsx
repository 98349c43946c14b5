import type * as z from "zod";
import type { PageContext } from "../../console/routing/page.ts";
import { orNull } from "../../console/routing/refused.ts";
import { usePage } from "../../console/ui/drawing.ts";
import { sentence } from "../../console/ui/words.ts";
import { getItem, type itemView } from "../items.ts";

export type ItemView = z.infer<typeof itemView>;

export function titleOf(item: ItemView | undefined): string {
  return item ? (item.title ?? sentence(item.kind)) : "Work that has been removed";
}

export function kindOf({ kind, number }: ItemView): string {
  return number === null ? sentence(kind) : `${sentence(kind)} #${number}`;
}

/** The items that some rows name, each read once. */
export async function itemsOf(
  { call }: PageContext,
  rows: { itemId: string }[],
): Promise<Map<string, ItemView>> {
  const ids = [...new Set(rows.map(({ itemId }) => itemId))];
  const found = await Promise.all(ids.map((item) => orNull(call(getItem, { params: { item } }))));
  return new Map(found.flatMap((item) => (item ? [[item.id, item]] : [])));
}

export function ItemLink({ of }: { of: ItemView | undefined }) {
  if (!of) return <span class="title">{titleOf(of)}</span>;
  return (
    <a class="title" href={`${usePage().base}/items/${of.id}`}>
      {titleOf(of)}
    </a>
  );
}

export function workTabs(base: string): [string, string][] {
  return [
    ["Items", `${base}/items`],
    ["Reviews", `${base}/reviews`],
  ];
}
