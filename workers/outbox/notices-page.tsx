import { admins } from "../../core/platform/access.ts";
import { refuse } from "../../core/platform/api/refusal.ts";
import { noticeKind, takesKind } from "../../core/platform/notice.ts";
import { must } from "../console/routing/fields.ts";
import { page, wholeList } from "../console/routing/page.ts";
import { Action, Form } from "../console/ui/form.tsx";
import { Choices, Input, Select } from "../console/ui/inputs.tsx";
import { Copyable, Empty, Meta, Panel, Split, Term } from "../console/ui/parts.tsx";
import { Table } from "../console/ui/table.tsx";
import { sentence } from "../console/ui/words.ts";
import { allProjects } from "../forges/projects/pages/list.tsx";
import { projectChoices, slugOf } from "../workspaces/pages/names.tsx";
import { settingsTabs } from "../workspaces/pages/settings.tsx";
import {
  createNoticeHook,
  listNoticeHooks,
  removeNoticeHook,
  testNoticeHook,
} from "./notice-hooks.ts";

export const noticesPage = page({
  path: "/settings/notices",
  section: "settings",
  access: admins,
  async render(context) {
    const [hooks, projects] = await Promise.all([
      wholeList(context, listNoticeHooks),
      allProjects(context),
    ]);
    const side = (
      <Panel title="Send notices">
        <Form name="create" submit="Add">
          <Input
            name="url"
            label="Address"
            type="url"
            placeholder="https://hooks.slack.com/…"
            required
          />
          <Select name="project" label="Of" choices={projectChoices(projects, "Every project")} />
          <Choices
            name="kinds"
            label="When"
            choices={noticeKind.options}
            chosen={noticeKind.options}
          />
        </Form>
      </Panel>
    );

    return {
      title: "Settings",
      tabs: settingsTabs(context.base),
      body: (
        <Split side={side}>
          <Panel flush>
            <Table
              rows={hooks}
              empty={
                <Empty title="Notices go nowhere">
                  A <Term of="notice" /> tells your chat when something needs a person.
                </Empty>
              }
              columns={[
                [
                  "To",
                  ({ host, format, kinds, projectId }) => (
                    <>
                      <span class="title">{host}</span>
                      <Meta
                        of={[
                          format,
                          slugOf(projects, projectId),
                          noticeKind.options.every((kind) => takesKind(kinds, kind))
                            ? "every kind"
                            : kinds.map(sentence).join(", "),
                        ]}
                      />
                    </>
                  ),
                ],
                [
                  "Actions",
                  ({ id, host }) => [
                    <Action name="test" id={id} label="Send a test" />,
                    <Action
                      name="remove"
                      id={id}
                      label="Remove"
                      confirm={`Stop sending notices to ${host}?`}
                    />,
                  ],
                  "actions",
                ],
              ]}
            />
          </Panel>
        </Split>
      ),
    };
  },
  forms: {
    async create({ call, fields }) {
      const body = {
        url: fields.optional("url"),
        project: fields.optional("project"),
        kinds: fields.all("kinds"),
      };
      const { secret } = await call(createNoticeHook, { body });
      return {
        reveal: [
          <p>Each notice is signed with this secret, which is shown only now.</p>,
          <Copyable text={secret} />,
        ],
      };
    },
    async test({ call, id }) {
      const { sent, detail } = await call(testNoticeHook, { params: { hook: id } });
      return { notice: must(sent ? detail : refuse("upstream", "notice_failed", detail)) };
    },
    async remove({ call, id }) {
      await call(removeNoticeHook, { params: { hook: id } });
      return { notice: "Notices no longer go there." };
    },
  },
});
