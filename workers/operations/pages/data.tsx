import type { PropsWithChildren } from "hono/jsx";
import { judgedOnlyBy } from "../../../adapters/workspaces/records.ts";
import { admins } from "../../../core/platform/access.ts";
import { refuse } from "../../../core/platform/api/refusal.ts";
import { must } from "../../console/routing/fields.ts";
import {
  type Done,
  type PageContext,
  page,
  type Submission,
  wholeList,
} from "../../console/routing/page.ts";
import { Form } from "../../console/ui/form.tsx";
import { Check, type Choice, Input, Select } from "../../console/ui/inputs.tsx";
import { Live, Meta, Panel, Status, Time } from "../../console/ui/parts.tsx";
import { Pager } from "../../console/ui/table.tsx";
import { count } from "../../console/ui/words.ts";
import { listConnections } from "../../forges/connections/connections.ts";
import { connectionTitle } from "../../forges/connections/pages/list.tsx";
import { listMembers, reachMember } from "../../workspaces/members.ts";
import { settingsTabs } from "../../workspaces/pages/settings.tsx";
import { deleteWorkspace, erasePerson, listErasures } from "../storage.ts";

const unconfirmed = refuse("invalid", "invalid_request", "sure: tick this to go on.");

function EraseForm({ name, who, children }: PropsWithChildren<{ name: string; who: string }>) {
  return (
    <Form name={name} summary={who} submit="Erase for good" look="danger">
      {children}
      <Check name="sure" label="I know that this cannot be undone" />
    </Form>
  );
}

async function erase(
  { call, fields }: PageContext & Submission,
  body: object,
  warning = "",
): Promise<Done> {
  if (!fields.flag("sure")) must(unconfirmed);

  const { status } = await call(erasePerson, { body });
  return {
    notice: (status === "finished" ? "They are erased." : "The erasure has begun.") + warning,
  };
}

export const dataPage = page({
  path: "/settings/data",
  section: "settings",
  access: admins,
  async render(context) {
    const { call, base, query, workspace, caller } = context;
    const [members, connections, erasures] = await Promise.all([
      wholeList(context, listMembers),
      wholeList(context, listConnections),
      call(listErasures, { query: { cursor: query.cursor, limit: 10 } }),
    ]);
    const others = members.filter(({ id }) => id !== caller.id);

    return {
      title: "Settings",
      tabs: settingsTabs(base),
      body: (
        <div class="beside">
          <Panel title="Erase a person">
            <p class="muted">
              Their membership, the reviews of their work and what names them are removed. Constats
              that they signed still verify, and comments on the forge stay.
            </p>
            {others.length > 0 && (
              <EraseForm name="eraseMember" who="A member, with their linked accounts">
                <Select
                  name="member"
                  label="Member"
                  choices={[
                    ["", "Choose one"],
                    ...others.map(({ id, name }): Choice => [id, name]),
                  ]}
                  required
                />
              </EraseForm>
            )}
            {connections.length > 0 && (
              <EraseForm name="eraseAccount" who="An account at a forge">
                <Select
                  name="connectionId"
                  label="Connection"
                  choices={connections.map((one): Choice => [one.id, connectionTitle(one)])}
                />
                <Input name="login" label="Their login" />
                <Input
                  name="accountId"
                  label="Their account's id"
                  hint="Only if the forge no longer knows the login."
                />
              </EraseForm>
            )}
            <EraseForm name="eraseName" who="Someone known only by name">
              <Input
                name="suppliedAuthor"
                label="Their name"
                hint="As the author of work that was sent in, or the owner of requirements."
                required
              />
            </EraseForm>
            <ul class="list">
              {erasures.data.map(({ status, itemsRemoved, createdAt }) => (
                <li class="lined">
                  <Meta
                    of={[
                      <Time at={createdAt} />,
                      `${count(itemsRemoved, "piece")} of work removed`,
                    ]}
                  />
                  <Status of={status === "finished" ? "done" : status} />
                </li>
              ))}
            </ul>
            <Pager next={erasures.next} />
            <Live when={erasures.data.some(({ status }) => status === "running")} />
          </Panel>
          <Panel title="Delete this workspace">
            <p class="muted">
              All that it holds goes for good, its constats too. The operator can first keep a copy
              with <code>assay workspace export FILE</code>.
            </p>
            <Form name="delete" submit="Delete for good" look="danger">
              <Input name="confirm" label={`Type ${workspace.slug} to confirm`} required />
              <Input name="reason" label="Why" hint="The operator sees this." />
            </Form>
          </Panel>
        </div>
      ),
    };
  },
  forms: {
    async eraseMember(context) {
      const member = context.fields.optional("member");
      const judged = member
        ? await judgedOnlyBy(context.db, must(await reachMember(context, member)))
        : [];
      const warning =
        judged.length > 0 ? ` Nobody can now give a verdict in ${judged.join(", ")}.` : "";
      return erase(context, { member }, warning);
    },
    eraseAccount(context) {
      const names = ["connectionId", "login", "accountId"];
      const given = names.map((name) => [name, context.fields.optional(name)]);
      return erase(context, { account: Object.fromEntries(given) });
    },
    eraseName(context) {
      const name = context.fields.text("suppliedAuthor");
      return erase(context, { suppliedAuthor: name, owner: name });
    },
    async delete({ call, fields, workspace }) {
      const query = { confirm: fields.text("confirm").trim(), reason: fields.optional("reason") };
      await call(deleteWorkspace, { query });
      return { notice: `${workspace.name} is deleted.`, to: "/workspaces" };
    },
  },
});
