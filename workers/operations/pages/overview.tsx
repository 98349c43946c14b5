import { admins, authors, everyMember } from "../../../core/platform/access.ts";
import { figure } from "../../../core/platform/wording.ts";
import { orNull } from "../../console/routing/fields.ts";
import { type PageContext, page } from "../../console/routing/page.ts";
import { Action } from "../../console/ui/form.tsx";
import { Meta, Panel, Stats, Time } from "../../console/ui/parts.tsx";
import { sentence } from "../../console/ui/words.ts";
import { getStatus } from "../../ledger/requirements/read.ts";
import { modelTroubles } from "../../models/pages/troubles.tsx";
import { listDeadLetters, retryDeadLetter } from "../../platform/dead-letters.ts";
import { reviewsTable } from "../../review/examine/pages/list.tsx";
import { listReviews } from "../../review/examine/reviews.ts";
import { listFeedback } from "../../review/feedback/feedback.ts";
import { checklist } from "./checklist.tsx";

async function deadLetters({ call, base }: PageContext) {
  const letters = await orNull(call(listDeadLetters, { query: { limit: 10 } }));
  if (!letters?.data.length) return null;
  return (
    <Panel title="Events and tasks that were set aside" flush>
      <ul class="list">
        {letters.data.map(({ id, itemId, event, error, createdAt }) => (
          <li class="lined">
            <div>
              <a class="title" href={`${base}/items/${itemId}`}>
                {sentence(event)}
              </a>
              <Meta of={[<Time at={createdAt} />, error]} />
            </div>
            <Action name="redeliver" id={id} label="Try again" />
          </li>
        ))}
      </ul>
    </Panel>
  );
}

export const overviewPage = page({
  path: "",
  section: "overview",
  access: everyMember,
  async render(context) {
    const { call, base, http } = context;
    if (!context.may({ access: authors })) return http.redirect(`${base}/constats`, 303);

    const [{ stations }, waiting, reviews, stuck, troubles] = await Promise.all([
      call(getStatus),
      call(listFeedback, { query: { status: "awaiting_approval" } }),
      call(listReviews, { query: { limit: 8 } }),
      deadLetters(context),
      modelTroubles(context),
    ]);
    const [steps, recent] = await Promise.all([
      checklist(context, reviews.data),
      reviewsTable(context, reviews.data),
    ]);
    const atStation = (
      label: string,
      name: keyof typeof stations,
      path = `/requirements?station=${name}`,
    ) => ({
      label,
      value: figure(stations[name]),
      href: base + path,
    });
    const stats = [
      atStation("Awaiting verdict", "review", "/door"),
      {
        label: "Feedback to approve",
        value: `${waiting.data.length}${waiting.next ? "+" : ""}`,
        href: `${base}/feedback`,
      },
      atStation("Drafts to approve", "inbox"),
      atStation("Blocked", "blocked"),
      atStation("In progress", "in_progress"),
    ];

    return {
      title: "Overview",
      body: (
        <>
          {troubles}
          {(!steps || Object.values(stations).some(Boolean)) && <Stats of={stats} />}
          {stuck}
          {steps}
          <Panel title="Recent reviews" aside={<a href={`${base}/reviews`}>All reviews</a>} flush>
            {recent}
          </Panel>
        </>
      ),
    };
  },
  forms: {
    redeliver: {
      access: admins,
      async submit({ call, id }) {
        await call(retryDeadLetter, { params: { letter: id } });
        return { notice: "It is delivered again." };
      },
    },
  },
});
