import { authors } from "../../../../core/platform/access.ts";
import { reviewStatus } from "../../../../core/review/examine/review.ts";
import { type PageContext, page } from "../../../console/routing/page.ts";
import { Badge, Empty, Hash, Meta, Panel, Status, Time } from "../../../console/ui/parts.tsx";
import { Filter, Table } from "../../../console/ui/table.tsx";
import { count, sentence } from "../../../console/ui/words.ts";
import { itemsOf, kindOf, titleOf, workTabs } from "../../intake/pages/titles.tsx";
import { listReviews } from "../reviews.ts";
import type { ListedReview } from "../views.ts";

function findings({ found }: ListedReview) {
  if (!found) return null;

  const { problems, met, unanswered } = found;
  return (
    <>
      {problems > 0 && <Badge tone="bad">{count(problems, "problem")}</Badge>}{" "}
      <Meta of={[`${met} met`, unanswered > 0 && `${unanswered} unanswered`]} />
    </>
  );
}

export async function reviewsTable(
  context: PageContext,
  reviews: ListedReview[],
  next?: string | null,
) {
  const items = await itemsOf(context, reviews);
  return (
    <Table
      rows={reviews}
      next={next}
      empty={
        <Empty title="No reviews here yet">
          One starts when work is opened, pushed to or asked about.
        </Empty>
      }
      columns={[
        [
          "Review",
          ({ id, itemId, kind, version }) => {
            const item = items.get(itemId);
            return (
              <>
                <a class="title" href={`${context.base}/reviews/${id}`}>
                  {kind === "scan" ? "Scan of a repository" : titleOf(item)}
                </a>
                <Meta of={[item && kindOf(item), version && <Hash of={version} />, item?.author]} />
              </>
            );
          },
        ],
        ["Status", ({ status }) => <Status of={status} />],
        ["Found", findings],
        ["Origin", ({ origin }) => sentence(origin)],
        ["Started", ({ createdAt }) => <Time at={createdAt} />],
      ]}
    />
  );
}

export const reviewsPage = page({
  path: "/reviews",
  section: "items",
  access: authors,
  async render(context) {
    const { data, next } = await context.call(listReviews, {
      query: { limit: 20, ...context.query },
    });
    const statuses = reviewStatus.options.map((status): [string, string] => [
      sentence(status),
      status,
    ]);
    return {
      title: "Work",
      tabs: workTabs(context),
      body: (
        <>
          <Filter by="status" choices={[["All"], ...statuses]} />
          <Panel flush>{await reviewsTable(context, data, next)}</Panel>
        </>
      ),
    };
  },
});
