import { admins } from "../../../core/platform/access.ts";
import { type Page, page } from "../../console/routing/page.ts";
import { Form } from "../../console/ui/form.tsx";
import { Check, type Choice, Input, Pair, Select } from "../../console/ui/inputs.tsx";
import { Panel, Term } from "../../console/ui/parts.tsx";
import type { Operation } from "../../platform/operation.ts";
import { getWorkspace } from "../workspaces.ts";

const feedbackModes: Choice[] = [
  ["off", "Off: record observations, and say nothing"],
  ["approve_first", "Approve first: an admin reads it before it is posted"],
  ["automatic", "Automatic: post it at once"],
];

export function settingsTabs(base: string): [string, string][] {
  return [
    ["General", `${base}/settings`],
    ["Notices", `${base}/settings/notices`],
    ["Audit log", `${base}/settings/audit`],
    ["Erase and delete", `${base}/settings/data`],
  ];
}

export const settingsPageWith = (updateWorkspace: Operation): Page =>
  page({
    path: "/settings",
    section: "settings",
    access: admins,
    async render({ call, base }) {
      const workspace = await call(getWorkspace);
      return {
        title: "Settings",
        tabs: settingsTabs(base),
        body: (
          <Panel title="Workspace" narrow>
            <Form name="save" submit="Save">
              <Input name="name" label="Name" value={workspace.name} required />
              <Pair>
                <Input
                  name="quietWindowMs"
                  label="Quiet window, in seconds"
                  hint={
                    <>
                      A review waits this long after a push. See <Term of="quiet window" />.
                    </>
                  }
                  type="number"
                  value={workspace.quietWindowMs / 1000}
                />
                <Input
                  name="quietWindowCapMs"
                  label="Longest wait, in seconds"
                  hint="However many pushes follow."
                  type="number"
                  value={workspace.quietWindowCapMs / 1000}
                />
              </Pair>
              <Select
                name="feedbackMode"
                label="Feedback on the work"
                hint={
                  <>
                    A project or a practice can have its own <Term of="feedback mode" />.
                  </>
                }
                choices={feedbackModes}
                value={workspace.feedbackMode}
              />
              <Check
                name="deliveryPaused"
                label="Pause posting"
                hint="Reviews go on, and nothing is posted on the work."
                checked={workspace.deliveryPaused}
              />
            </Form>
          </Panel>
        ),
      };
    },
    forms: {
      async save({ call, fields, workspace }) {
        const body = {
          name: fields.text("name"),
          quietWindowMs: fields.number("quietWindowMs", 1000) ?? workspace.quietWindowMs,
          quietWindowCapMs: fields.number("quietWindowCapMs", 1000) ?? workspace.quietWindowCapMs,
          feedbackMode: fields.text("feedbackMode"),
          deliveryPaused: fields.flag("deliveryPaused"),
        };
        await call(updateWorkspace, { body });
        return { notice: "Saved." };
      },
    },
  });
