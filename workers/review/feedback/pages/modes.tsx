import { admins } from "../../../../core/platform/access.ts";
import { feedbackMode } from "../../../../core/platform/settings.ts";
import { page } from "../../../console/routing/page.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { type Choice, Select } from "../../../console/ui/inputs.tsx";
import { Empty, Meta, Panel, Split, Term } from "../../../console/ui/parts.tsx";
import { Table } from "../../../console/ui/table.tsx";
import { sentence } from "../../../console/ui/words.ts";
import { allProjects } from "../../../forges/projects/pages/list.tsx";
import { projectChoices, slugOf } from "../../../workspaces/pages/names.tsx";
import { PracticeLink } from "../../examine/pages/observations.tsx";
import { getNoise } from "../disputes.ts";
import { getFeedbackModes, setFeedbackMode } from "../modes.ts";
import { feedbackTabs } from "./pieces.tsx";

export const modesPage = page({
  path: "/feedback/modes",
  section: "feedback",
  access: admins,
  async render(context) {
    const { call, base } = context;
    const [modes, noise, projects] = await Promise.all([
      call(getFeedbackModes),
      call(getNoise),
      allProjects(context),
    ]);
    const groups = [...new Set(modes.practices.map(({ group }) => group))];
    const targets: Choice[] = [
      ["", "Everything in the project"],
      ...groups.map((group): Choice => [`group:${group}`, `Group: ${sentence(group)}`]),
      ...modes.practices.map(
        ({ practice }): Choice => [`practice:${practice}`, sentence(practice)],
      ),
    ];

    const side = (
      <Panel title={<Term of="feedback mode">Modes</Term>} flush>
        <ul class="list">
          <li>
            <a class="title" href={`${base}/settings`}>
              The workspace
            </a>
            <small>{sentence(modes.workspace)}</small>
          </li>
          {modes.settings.map(({ projectId, level, name, mode }) => (
            <li class="lined">
              <div>
                <span class="title">{name ? sentence(name) : "Everything"}</span>
                <Meta
                  of={[sentence(mode), level === "group" && "group", slugOf(projects, projectId)]}
                />
              </div>
              <Action
                name="set"
                label="Inherit"
                values={{ project: projectId ?? "", target: name ? `${level}:${name}` : "" }}
              />
            </li>
          ))}
          <li>
            <Form name="set" id="new" summary="Set another" submit="Set">
              <Select
                name="project"
                label="In"
                choices={projectChoices(projects, "Every project")}
              />
              <Select name="target" label="For" choices={targets} />
              <Select
                name="mode"
                label="Mode"
                choices={feedbackMode.options}
                value={modes.workspace}
              />
            </Form>
          </li>
        </ul>
      </Panel>
    );

    return {
      title: "Feedback",
      tabs: feedbackTabs(context),
      body: (
        <Split side={side}>
          <Panel title="Noisiest practices" aside="The last 90 days" flush>
            <Table
              rows={noise.data}
              empty={
                <Empty title="Nothing to count yet">
                  Practices whose notes people dispute or turn down rise to the top.
                </Empty>
              }
              columns={[
                ["Practice", ({ practice }) => <PracticeLink of={practice} />],
                ["Posted", ({ posted }) => posted, "figures"],
                ["Fixed", ({ fixed }) => fixed, "figures"],
                ["Disputed", ({ disputed }) => disputed, "figures"],
                ["Turned down", ({ rejected }) => rejected, "figures"],
                ["Incorrect", ({ markedIncorrect }) => markedIncorrect, "figures"],
                ["Noise", (row) => `${Math.round(row.noise * 100)}%`, "figures"],
              ]}
            />
          </Panel>
        </Split>
      ),
    };
  },
  forms: {
    async set({ call, fields }) {
      const [level, name] = fields.text("target").split(":");
      const target = level ? { [level]: name } : {};
      const body = {
        ...target,
        project: fields.optional("project"),
        mode: fields.optional("mode") ?? null,
      };
      await call(setFeedbackMode, { body });
      return { notice: "Saved. It approves nothing that already waits." };
    },
  },
});
