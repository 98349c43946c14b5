import type { PageContext } from "../../../console/routing/page.ts";
import { Meta, Panel, Status, Time } from "../../../console/ui/parts.tsx";
import { ItemLink, itemsOf } from "../../intake/pages/titles.tsx";
import { listFeedback } from "../feedback.ts";

const piecesShown = 5;

/** What reviews told this person alone, of one item or lately. It is all that a draft gets. */
export async function privateFeedback(context: PageContext, item?: string) {
  const query = { destination: "practice_page", item, limit: item ? undefined : piecesShown };
  const { data } = await context.call(listFeedback, { query });
  const pieces = data.filter(({ state }) => state !== "retracted");
  if (pieces.length === 0) return null;

  const items = await itemsOf(context, item ? [] : pieces);
  return (
    <Panel title={item ? "For you alone" : "Said to you lately"} flush>
      <ul class="list">
        {pieces.map(({ itemId, reviewId, headline, severity, text, createdAt }) => (
          <li class="stack close">
            <p>
              {severity && <Status of={severity} />}{" "}
              <a class="title" href={`${context.base}/reviews/${reviewId}`}>
                {headline}
              </a>
            </p>
            <p class="written">{text}</p>
            <Meta of={[!item && <ItemLink of={items.get(itemId)} />, <Time at={createdAt} />]} />
          </li>
        ))}
      </ul>
    </Panel>
  );
}
