import { admins } from "../../../../core/platform/access.ts";
import { page } from "../../../console/routing/page.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { Input, Select } from "../../../console/ui/inputs.tsx";
import { Empty, Meta, Panel, Split, Time } from "../../../console/ui/parts.tsx";
import { Table } from "../../../console/ui/table.tsx";
import { allProjects } from "../../../forges/projects/pages/list.tsx";
import { projectChoices, slugOf } from "../../../workspaces/pages/names.tsx";
import { workTabs } from "../../intake/pages/titles.tsx";
import { createSchedule, listSchedules, removeSchedule } from "../schedules.ts";

const rounds = {
  scan: "Scan its files",
  open_pull_requests: "Review its open pull requests",
  open_issues: "Review its open issues",
};

export const schedulesPage = page({
  path: "/schedules",
  section: "items",
  access: admins,
  async render(context) {
    const [{ data, next }, projects] = await Promise.all([
      context.call(listSchedules, { query: context.query }),
      allProjects(context),
    ]);
    const connected = projects.filter(({ connectionId }) => connectionId);

    const side = (
      <Panel title="Add a schedule">
        {connected.length > 0 ? (
          <Form name="create" submit="Add schedule">
            <Select name="project" label="Project" choices={projectChoices(connected)} />
            <Select name="covers" label="Each round" choices={Object.entries(rounds)} />
            <Input
              name="cron"
              label="When"
              value="0 6 * * MON"
              hint="Minute, hour, day of the month, month and weekday, as in a crontab."
              required
            />
            <Input name="timezone" label="Time zone" value="UTC" hint="Such as Europe/Paris." />
          </Form>
        ) : (
          <p class="muted">It needs a project that is connected to a forge.</p>
        )}
      </Panel>
    );

    return {
      title: "Work",
      tabs: workTabs(context),
      body: (
        <Split side={side}>
          <Panel flush>
            <Table
              rows={data}
              next={next}
              empty={
                <Empty title="No schedules yet">
                  A schedule scans a project, or reviews its open work, at set times.
                </Empty>
              }
              columns={[
                [
                  "Schedule",
                  ({ projectId, covers, cron, timezone }) => (
                    <>
                      <span class="title">{slugOf(projects, projectId)}</span>
                      <Meta of={[rounds[covers], <code>{cron}</code>, timezone]} />
                    </>
                  ),
                ],
                ["Next", ({ nextAt }) => <Time at={nextAt} />],
                [
                  "Last",
                  ({ lastAt, lastOutcome }) => (
                    <>
                      <Time at={lastAt} />
                      {lastOutcome && (
                        <small>
                          {lastOutcome.startsWith("Started ") ? "It started." : lastOutcome}
                        </small>
                      )}
                    </>
                  ),
                ],
                ["Actions", ({ id }) => <Action name="remove" id={id} label="Remove" />, "actions"],
              ]}
            />
          </Panel>
        </Split>
      ),
    };
  },
  forms: {
    async create({ call, fields }) {
      const names = ["project", "covers", "cron", "timezone"];
      const body = Object.fromEntries(names.map((name) => [name, fields.optional(name)]));
      await call(createSchedule, { body });
      return { notice: "The schedule is added." };
    },
    async remove({ call, id }) {
      await call(removeSchedule, { params: { schedule: id } });
      return { notice: "The schedule is removed." };
    },
  },
});
