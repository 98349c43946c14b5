import { admins, authors } from "../../../../core/platform/access.ts";
import { refuse } from "../../../../core/platform/api/refusal.ts";
import { cite } from "../../../../core/platform/wording.ts";
import { delivery } from "../../../../core/review/feedback/feedback.ts";
import type { FeedbackView } from "../../../../core/review/feedback/view.ts";
import { must } from "../../../console/routing/fields.ts";
import { page } from "../../../console/routing/page.ts";
import { Form } from "../../../console/ui/form.tsx";
import { Markdown } from "../../../console/ui/markdown.tsx";
import { Empty, Fold, Meta, Note, Panel, Status, Term, Time } from "../../../console/ui/parts.tsx";
import { Filter, Pager } from "../../../console/ui/table.tsx";
import { count, sentence } from "../../../console/ui/words.ts";
import { ItemLink, itemsOf, kindOf } from "../../intake/pages/titles.tsx";
import { approveFeedback, listFeedback, rejectFeedback } from "../feedback.ts";
import { feedbackTabs, Pieces } from "./pieces.tsx";

const noneChosen = refuse("invalid", "invalid_request", "Tick at least one piece of feedback.");

function Proposal({ of: piece, decidable }: { of: FeedbackView; decidable: boolean }) {
  const { id, severity, location, placement, wordedBy, text, fullText, repeats } = piece;
  return (
    <li class="stack tight">
      <label class="check">
        <input type="checkbox" name="ids" value={id} checked disabled={!decidable} />
        <span>
          {severity && <Status of={severity} />}{" "}
          <Meta
            of={[
              location && <code>{cite(location, "–")}</code>,
              repeats.length > 0 && `also at ${repeats.map((one) => cite(one, "–")).join(", ")}`,
              placement === "note" ? "a note on the line" : "in the summary",
              wordedBy === "model" && "worded by a model",
            ]}
          />
        </span>
      </label>
      <div class="stack close indented">
        <Markdown text={fullText} />
        <Fold summary="Exact text">
          <pre>{text}</pre>
        </Fold>
      </div>
    </li>
  );
}

export const approvalsPage = page({
  path: "/feedback",
  section: "feedback",
  access: authors,
  async render(context) {
    const { call, query, workspace } = context;
    const { data, next } = await call(listFeedback, {
      query: { status: "awaiting_approval", cursor: query.cursor },
    });
    const items = await itemsOf(context, data);
    const decidable = context.may(approveFeedback);

    const groups = [...Map.groupBy(data, ({ itemId }) => itemId)].map(([itemId, pieces]) => {
      const item = items.get(itemId);
      const about = (
        <Meta of={[item && kindOf(item), item?.author, <Time at={pieces[0]?.createdAt} />]} />
      );
      return (
        <Form name="decide" id={itemId}>
          <Panel title={<ItemLink of={item} />} aside={about} flush>
            <ul class="list">
              {pieces.toReversed().map((piece) => (
                <Proposal of={piece} decidable={decidable} />
              ))}
            </ul>
            {decidable && (
              <div class="row padded ruled">
                <button type="submit" name="decision" value="approve" class="primary">
                  Approve and post
                </button>
                <button type="submit" name="decision" value="reject">
                  Turn down
                </button>
                <small>
                  The ticked ones are posted exactly as they read, or never proposed again.
                </small>
              </div>
            )}
          </Panel>
        </Form>
      );
    });

    return {
      title: "Feedback",
      tabs: feedbackTabs(context),
      body: (
        <>
          {workspace.deliveryPaused && (
            <Note tone="warn">Posting is paused. What you approve waits until it is resumed.</Note>
          )}
          {groups}
          {data.length === 0 && (
            <Panel flush>
              <Empty title="Nothing awaits approval">
                While the <Term of="feedback mode" /> is “approve first”, an admin reads each note
                here before it is posted.
              </Empty>
            </Panel>
          )}
          <Pager next={next} />
        </>
      ),
    };
  },
  forms: {
    decide: {
      access: admins,
      async submit({ call, fields }) {
        const ids = fields.all("ids");
        if (ids.length === 0) must(noneChosen);

        const approved = fields.text("decision") === "approve";
        await call(approved ? approveFeedback : rejectFeedback, { body: { ids } });
        return {
          notice: `${approved ? "Approved" : "Turned down"}: ${count(ids.length, "piece")} of feedback.`,
        };
      },
    },
  },
});

export const allFeedbackPage = page({
  path: "/feedback/all",
  section: "feedback",
  access: authors,
  async render(context) {
    const { status, cursor } = context.query;
    const { data, next } = await context.call(listFeedback, { query: { status, cursor } });
    const items = await itemsOf(context, data);
    const statuses = delivery.options.map((value): [string, string] => [sentence(value), value]);

    return {
      title: "Feedback",
      tabs: feedbackTabs(context),
      body: (
        <>
          <Filter by="status" choices={[["All"], ...statuses]} />
          {[...Map.groupBy(data, ({ itemId }) => itemId)].map(([itemId, pieces]) => (
            <Panel
              title={<ItemLink of={items.get(itemId)} />}
              aside={<Time at={pieces[0]?.createdAt} />}
              flush
            >
              <Pieces of={pieces} />
            </Panel>
          ))}
          {data.length === 0 && (
            <Panel flush>
              <Empty title="No feedback here">A review that finds no problem says nothing.</Empty>
            </Panel>
          )}
          <Pager next={next} />
        </>
      ),
    };
  },
});
