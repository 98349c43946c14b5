import { admins } from "../../../../core/platform/access.ts";
import { orNull } from "../../../console/routing/fields.ts";
import { type Page, type PageContext, wholeList } from "../../../console/routing/page.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { type Choice, Input, Select } from "../../../console/ui/inputs.tsx";
import { Panel } from "../../../console/ui/parts.tsx";
import { listConnections } from "../../connections/connections.ts";
import { connectionTitle } from "../../connections/pages/list.tsx";
import { type ProjectView, updateProject } from "../projects.ts";
import { setWebhook, type WebhookFate } from "../repository.ts";

export const webhookFates: Record<WebhookFate, string> = {
  removed: "Its webhook is removed.",
  none: "",
  left: "The forge did not let Assay remove its webhook: if it has one, remove it there.",
};

export async function forgePanel(context: PageContext, project: ProjectView) {
  const connections = await wholeList(context, listConnections);
  const own = connections.find(({ id }) => id === project.connectionId);
  const others = connections.filter((one) => one !== own);
  return (
    <Panel title="Forge">
      <p>
        {own ? (
          <a class="title" href={`${context.base}/connections/${own.id}`}>
            {connectionTitle(own)}
          </a>
        ) : (
          "Not connected, so nothing of a forge's is reviewed."
        )}
      </p>
      {others.length > 0 && (
        <Form
          name="move"
          summary={own ? "Move to another connection" : "Connect it"}
          submit={own ? "Move" : "Connect"}
        >
          <Select
            name="connectionId"
            label="Connection"
            choices={others.map((one): Choice => [one.id, connectionTitle(one)])}
          />
          <Input
            name="repository"
            label="Repository"
            value={project.repository}
            placeholder="owner/name"
            required
          />
        </Form>
      )}
      {own && (
        <Action
          name="disconnect"
          label="Disconnect"
          confirm="Stop reviewing this repository, and remove its webhook? All its records stay."
        />
      )}
    </Panel>
  );
}

export const forgeForms: Page["forms"] = {
  move: {
    access: admins,
    async submit({ call, fields }) {
      const body = {
        connectionId: fields.text("connectionId"),
        repository: fields.text("repository"),
      };
      const { webhook = "none" } = await call(updateProject, { body });
      if (webhook === "removed" && (await orNull(call(setWebhook)))) {
        return { notice: "It is moved, with its webhook." };
      }
      return { notice: `It is connected. ${webhookFates[webhook]} Test the connection next.` };
    },
  },
  disconnect: {
    access: admins,
    async submit({ call }) {
      const { webhook = "none" } = await call(updateProject, { body: { connectionId: null } });
      return { notice: `It is disconnected. ${webhookFates[webhook]}` };
    },
  },
};
