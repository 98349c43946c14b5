import type * as z from "zod";
import { workKind } from "../../../../core/forges/record.ts";
import type { ActionNews, ActionStatus } from "../../../../core/outbox/action.ts";
import { authors } from "../../../../core/platform/access.ts";
import { hasEnded } from "../../../../core/review/examine/review.ts";
import { page } from "../../../console/routing/page.ts";
import { Action } from "../../../console/ui/form.tsx";
import {
  Fold,
  Hash,
  Live,
  Meta,
  Note,
  Outside,
  Panel,
  Split,
  Status,
  Term,
  Time,
} from "../../../console/ui/parts.tsx";
import { Pager } from "../../../console/ui/table.tsx";
import { count, sentence } from "../../../console/ui/words.ts";
import { InProject, PracticeLink } from "../../examine/pages/observations.tsx";
import { requestReview } from "../../examine/requests.ts";
import { listReviews } from "../../examine/reviews.ts";
import { Pieces } from "../../feedback/pages/pieces.tsx";
import { privateFeedback } from "../../feedback/pages/private.tsx";
import { type eventView, explainItem, listEvents } from "../items.ts";
import { kindOf, titleOf } from "./titles.tsx";

type EventView = z.infer<typeof eventView>;

const writeTitles: Partial<Record<ActionStatus, string>> = {
  published: "Assay wrote to the forge",
  reconciled: "Assay wrote to the forge",
  unconfirmed: "A write may not have reached the forge",
  failed: "A write to the forge failed",
  withheld: "A write to the forge was held back",
};

function eventTitle({ name, data }: EventView): string {
  const news = name === "action_settled" ? (data as ActionNews | null) : null;
  return (news && writeTitles[news.status]) ?? sentence(name);
}

function Timeline({ events, base }: { events: EventView[]; base: string }) {
  return (
    <ol class="timeline">
      {events.map((event) => (
        <li>
          <span class="title">{eventTitle(event)}</span>
          <Meta
            of={[
              <Time at={event.createdAt} />,
              event.reviewId && <a href={`${base}/reviews/${event.reviewId}`}>its review</a>,
              event.explanation,
            ]}
          />
        </li>
      ))}
    </ol>
  );
}

export const itemPage = page({
  path: "/items/{item}",
  section: "items",
  access: authors,
  async render(context) {
    const { call, params, query, base } = context;
    const [{ item, answers, review, posting }, events, reviews, said] = await Promise.all([
      call(explainItem),
      call(listEvents, { query: { item: params.item, cursor: query.cursor, limit: 25 } }),
      call(listReviews, { query: { item: params.item, limit: 10 } }),
      privateFeedback(context, params.item),
    ]);
    const stops = answers.filter(({ stage }) => stage !== "practice");
    const unanswered = answers.filter(({ stage }) => stage === "practice");
    const moving =
      (review && !hasEnded(review.status)) ||
      events.data.some(({ status }) => status === "waiting");

    const side = (
      <Panel title="Timeline">
        <Timeline events={events.data} base={base} />
        <Pager next={events.next} />
      </Panel>
    );

    return {
      title: titleOf(item),
      crumbs: [["Work", `${base}/items`]],
      lead: (
        <>
          {item.state && <Status of={item.state} />}{" "}
          <Meta
            of={[
              <Outside href={item.url}>{kindOf(item)}</Outside>,
              item.draft && "draft",
              item.author,
              item.head && <Hash of={item.head} />,
            ]}
          />
        </>
      ),
      actions: workKind.safeParse(item.kind).success && <Action name="review" label="Review now" />,
      body: (
        <InProject value={item.projectId}>
          <Split side={side}>
            {stops.map(({ explanation, until }) => (
              <Note tone={moving ? "busy" : "plain"}>
                {explanation}{" "}
                {until && (
                  <>
                    The wait ends <Time at={until} />.
                  </>
                )}
              </Note>
            ))}
            <Panel title={<Term of="review">Reviews</Term>} flush>
              {reviews.data.length === 0 && <p class="padded muted">It has not been reviewed.</p>}
              <ul class="list">
                {reviews.data.map(({ id, version, status, origin, progress, createdAt }) => (
                  <li class="lined">
                    <div>
                      <a class="title" href={`${base}/reviews/${id}`}>
                        Review of <Hash of={version} />
                      </a>
                      <Meta
                        of={[
                          `By ${origin}`,
                          count(progress.selected, "practice"),
                          <Time at={createdAt} />,
                        ]}
                      />
                    </div>
                    <Status of={status} />
                  </li>
                ))}
              </ul>
              {unanswered.length > 0 && (
                <div class="padded ruled">
                  <Fold
                    summary={`${count(unanswered.length, "practice")} gave no answer in the latest`}
                  >
                    {unanswered.map(({ practice = "", explanation }) => (
                      <div>
                        <PracticeLink of={practice} />
                        <small>{explanation}</small>
                      </div>
                    ))}
                  </Fold>
                </div>
              )}
            </Panel>
            {said}
            <Panel title={<Term of="feedback">Feedback on the work</Term>} flush>
              <p class="padded muted">{posting.explanation.join(" ")}</p>
              <Pieces of={posting.feedback} />
            </Panel>
            <Live when={moving} />
          </Split>
        </InProject>
      ),
    };
  },
  forms: {
    async review({ call, params, base }) {
      const { reviewId } = await call(requestReview, { body: { item: params.item } });
      return reviewId ? { to: `${base}/reviews/${reviewId}` } : {};
    },
  },
});
