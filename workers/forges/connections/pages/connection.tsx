import { admins } from "../../../../core/platform/access.ts";
import { type PageContext, page, wholeList } from "../../../console/routing/page.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { type Choice, Input, Select } from "../../../console/ui/inputs.tsx";
import { Copyable, Empty, Meta, Panel, Split, Status, Time } from "../../../console/ui/parts.tsx";
import { Table } from "../../../console/ui/table.tsx";
import { sentence } from "../../../console/ui/words.ts";
import { listMembers } from "../../../workspaces/members.ts";
import { linkForgeAccount, listForgeAccounts, unlinkForgeAccount } from "../accounts.ts";
import {
  getConnection,
  listDeliveries,
  removeConnection,
  updateConnection,
} from "../connections.ts";
import { Credential, connectionTitle } from "./list.tsx";

async function accountsPanel(context: PageContext) {
  const [accounts, members] = await Promise.all([
    wholeList(context, listForgeAccounts),
    wholeList(context, listMembers),
  ]);
  return (
    <Panel title="Whose account is whose" flush>
      <ul class="list">
        {accounts.map(({ accountId, login, memberId }) => (
          <li class="lined">
            <div>
              <span class="title">{members.find(({ id }) => id === memberId)?.name}</span>
              <small>{login}</small>
            </div>
            <Action name="unlink" id={accountId} label="Unlink" />
          </li>
        ))}
        <li>
          <Form name="link" summary="Link an account" submit="Link">
            <Select
              name="member"
              label="Member"
              choices={members.map(({ id, name }): Choice => [id, name])}
            />
            <Input
              name="login"
              label="Their login"
              hint="Whoever holds this account counts as that member."
              required
            />
          </Form>
        </li>
      </ul>
    </Panel>
  );
}

export const connectionPage = page({
  path: "/connections/{connection}",
  section: "connections",
  access: admins,
  async render(context) {
    const { call, query, base } = context;
    const [connection, deliveries, accounts] = await Promise.all([
      call(getConnection),
      call(listDeliveries, { query: { cursor: query.cursor, limit: 20 } }),
      accountsPanel(context),
    ]);

    const side = (
      <>
        <Panel title="Credentials">
          <Form name="replace" submit="Replace" look="plain">
            <Input name="token" label="New token" type="password" />
            <Input
              name="webhookSecret"
              label="New webhook secret"
              type="password"
              hint="What you leave empty stays as it is."
            />
          </Form>
        </Panel>
        {accounts}
      </>
    );

    return {
      title: connectionTitle(connection),
      crumbs: [["Connections", `${base}/connections`]],
      lead: (
        <>
          <Credential of={connection} /> <Meta of={[connection.apiUrl]} />
        </>
      ),
      actions: (
        <Action
          name="remove"
          label="Remove"
          confirm="Remove this connection and its credentials?"
        />
      ),
      body: (
        <Split side={side}>
          <Panel title="Webhook address">
            <Copyable text={connection.webhookUrl} />
          </Panel>
          <Panel title="Recent deliveries" flush>
            <Table
              rows={deliveries.data}
              next={deliveries.next}
              empty={
                <Empty title="No webhook has arrived">
                  Check the address and the secret at the forge.
                </Empty>
              }
              columns={[
                [
                  "Event",
                  ({ name, repository, itemIds: [item] }) => (
                    <>
                      <span class="title">{sentence(name)}</span>
                      <Meta
                        of={[repository, item && <a href={`${base}/items/${item}`}>its item</a>]}
                      />
                    </>
                  ),
                ],
                ["Outcome", ({ outcome }) => <Status of={outcome} />],
                ["Received", ({ receivedAt }) => <Time at={receivedAt} />],
              ]}
            />
          </Panel>
        </Split>
      ),
    };
  },
  forms: {
    replace: {
      access: admins,
      async submit({ call, fields }) {
        const given = ["token", "webhookSecret"].filter((name) => fields.optional(name));
        if (given.length === 0) return { notice: "Nothing was given, so nothing changed." };

        const replaced = Object.fromEntries(given.map((name) => [name, fields.optional(name)]));
        await call(updateConnection, { body: { ...replaced, check: true } });
        const mend =
          "The forge still has the old secret: mend each project's webhook under “Test the connection”.";
        return { notice: replaced.webhookSecret ? `Replaced. ${mend}` : "Replaced." };
      },
    },
    link: {
      access: admins,
      async submit({ call, fields }) {
        const body = Object.fromEntries(
          ["member", "login"].map((name) => [name, fields.text(name)]),
        );
        await call(linkForgeAccount, { body });
        return { notice: "Linked." };
      },
    },
    unlink: {
      access: admins,
      async submit({ call, id }) {
        await call(unlinkForgeAccount, { params: { account: id } });
        return { notice: "Unlinked." };
      },
    },
    remove: {
      access: admins,
      async submit({ call, base }) {
        await call(removeConnection);
        return { notice: "The connection is removed.", to: `${base}/connections` };
      },
    },
  },
});
