import { forgeServices, serviceOf } from "../../../../adapters/forges/services/index.ts";
import { admins } from "../../../../core/platform/access.ts";
import { page, wholeList } from "../../../console/routing/page.ts";
import { Form } from "../../../console/ui/form.tsx";
import { type Choice, Input, Select } from "../../../console/ui/inputs.tsx";
import {
  Badge,
  Copyable,
  Empty,
  Meta,
  Panel,
  Split,
  Term,
  Time,
} from "../../../console/ui/parts.tsx";
import { Table } from "../../../console/ui/table.tsx";
import { createConnection, listConnections } from "../connections.ts";
import type { ConnectionView } from "../view.ts";

const credentials = { app: "As an app", token: "With a token", none: "Public data only" };

export function connectionTitle({ forge, account, apiUrl }: ConnectionView): string {
  return `${serviceOf(forge).title}, ${account ? `as ${account}` : `at ${new URL(apiUrl).host}`}`;
}

export function Credential({ of: { brokenAt, credential } }: { of: ConnectionView }) {
  return brokenAt ? (
    <Badge tone="bad">Rejected by the forge</Badge>
  ) : (
    <Badge>{credentials[credential]}</Badge>
  );
}

export const connectionsPage = page({
  path: "/connections",
  section: "connections",
  access: admins,
  async render(context) {
    const { base } = context;
    const forges = forgeServices.map(({ name, title }): Choice => [name, title]);
    const side = (
      <Panel title="Connect with a token">
        <Form name="create" submit="Connect">
          <Select name="forge" label="Forge" choices={forges} />
          <Input name="apiUrl" label="Address" type="url" hint="Only if you host it yourself." />
          <Input
            name="token"
            label="Token"
            type="password"
            hint="Stored encrypted. Read access is enough to review."
          />
        </Form>
      </Panel>
    );

    return {
      title: "Connections",
      actions: (
        <a class="button primary" href={`${base}/connections/new-app`}>
          Create a GitHub App
        </a>
      ),
      lead: (
        <>
          A <Term of="connection" /> lets Assay read one account at a <Term of="forge" />, and hear
          its webhooks.
        </>
      ),
      body: (
        <Split side={side}>
          <Panel flush>
            <Table
              rows={await wholeList(context, listConnections)}
              empty={
                <Empty title="No forge is connected">
                  Connect one here, or run <code>assay connect URL</code>, which also makes the
                  project and its webhook.
                </Empty>
              }
              columns={[
                [
                  "Connection",
                  (connection) => (
                    <>
                      <a class="title" href={`${base}/connections/${connection.id}`}>
                        {connectionTitle(connection)}
                      </a>
                      <Meta of={[connection.apiUrl]} />
                    </>
                  ),
                ],
                ["Access", (connection) => <Credential of={connection} />],
                ["Added", ({ createdAt }) => <Time at={createdAt} />],
              ]}
            />
          </Panel>
        </Split>
      ),
    };
  },
  forms: {
    create: {
      access: admins,
      async submit({ call, fields, base }) {
        const body = {
          forge: fields.text("forge"),
          apiUrl: fields.optional("apiUrl"),
          token: fields.optional("token"),
          check: true,
        };
        const { webhookUrl, webhookSecret } = await call(createConnection, { body });
        const reveal = (
          <>
            <p>
              Add a webhook at the forge with this address and this secret. The secret is shown only
              now.
            </p>
            <Copyable text={webhookUrl} />
            <Copyable text={webhookSecret} />
            <p>
              Then <a href={`${base}/projects`}>add a project</a> for each repository. Without a
              webhook, Assay polls.
            </p>
          </>
        );
        return { reveal };
      },
    },
  },
});
