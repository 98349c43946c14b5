import { actionStatus } from "../../../../core/outbox/action.ts";
import { admins } from "../../../../core/platform/access.ts";
import { page } from "../../../console/routing/page.ts";
import { Action } from "../../../console/ui/form.tsx";
import { Empty, Meta, Panel, Status, Term, Time } from "../../../console/ui/parts.tsx";
import { Filter, Table } from "../../../console/ui/table.tsx";
import { sentence } from "../../../console/ui/words.ts";
import { listActions, retryAction } from "../../../outbox/actions.ts";
import { feedbackTabs } from "./pieces.tsx";

const retryLabels: Record<string, string> = { failed: "Send again", unconfirmed: "Look again" };

export const outboxPage = page({
  path: "/outbox",
  section: "feedback",
  access: admins,
  async render(context) {
    const { call, query, base } = context;
    const { data, next } = await call(listActions, { query });
    const statuses = actionStatus.options.map((status): [string, string] => [
      sentence(status),
      status,
    ]);
    return {
      title: "Feedback",
      tabs: feedbackTabs(context),
      body: (
        <>
          <Filter by="status" choices={[["All"], ...statuses]} />
          <Panel flush>
            <Table
              rows={data}
              next={next}
              empty={
                <Empty title="Nothing here">
                  Each <Term of="action" /> that leaves Assay is listed, with what became of it.
                </Empty>
              }
              columns={[
                [
                  "Action",
                  ({ type, itemId, reason, detail }) => (
                    <>
                      <span class="title">{sentence(type)}</span>
                      <Meta
                        of={[
                          itemId && <a href={`${base}/items/${itemId}`}>the work</a>,
                          detail ?? (reason && sentence(reason)),
                        ]}
                      />
                    </>
                  ),
                ],
                ["Status", ({ status }) => <Status of={status} />],
                ["Sends", ({ sends }) => sends, "figures"],
                ["Made", ({ createdAt }) => <Time at={createdAt} />],
                [
                  "Actions",
                  ({ id, status }) =>
                    retryLabels[status] && (
                      <Action name="retry" id={id} label={retryLabels[status]} />
                    ),
                  "actions",
                ],
              ]}
            />
          </Panel>
        </>
      ),
    };
  },
  forms: {
    async retry({ call, id }) {
      await call(retryAction, { params: { id } });
      return { notice: "It is being tried again." };
    },
  },
});
