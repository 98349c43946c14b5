import { admins, authors } from "../../../../core/platform/access.ts";
import { scanLimits } from "../../../../core/platform/limits.ts";
import { figure } from "../../../../core/platform/wording.ts";
import { page } from "../../../console/routing/page.ts";
import { Form } from "../../../console/ui/form.tsx";
import { Input, Select, TextArea } from "../../../console/ui/inputs.tsx";
import { Empty, Hash, Meta, Panel, Split, Status, Term, Time } from "../../../console/ui/parts.tsx";
import { Table } from "../../../console/ui/table.tsx";
import { allProjects } from "../../../forges/projects/pages/list.tsx";
import { projectChoices, slugOf } from "../../../workspaces/pages/names.tsx";
import { listScans, startScan } from "../scans.ts";

export const scansPage = page({
  path: "/scans",
  section: "scans",
  access: authors,
  async render(context) {
    const { call, query, base } = context;
    const [{ data, next }, projects] = await Promise.all([
      call(listScans, { query }),
      allProjects(context),
    ]);
    const connected = projects.filter(({ connectionId }) => connectionId);

    const side = (
      <Panel title="Start a scan">
        {context.may(startScan) && connected.length > 0 ? (
          <Form name="start" submit="Scan">
            <Select name="project" label="Project" choices={projectChoices(connected)} />
            <TextArea
              name="paths"
              label="Only these paths"
              hint="One glob a line. Empty is every file."
              rows={2}
              code
            />
            <Input
              name="budgetTokens"
              label="Budget, in tokens"
              type="number"
              value={scanLimits.defaultBudgetTokens}
            />
          </Form>
        ) : (
          <p class="muted">An admin can scan a project that is connected to a forge.</p>
        )}
      </Panel>
    );

    return {
      title: "Scans",
      lead: (
        <>
          A <Term of="scan" /> reviews a repository's files, and reuses what it knows of those that
          have not changed.
        </>
      ),
      body: (
        <Split side={side}>
          <Panel flush>
            <Table
              rows={data}
              next={next}
              empty={
                <Empty title="No scans yet">A scan posts nothing. Its report is for admins.</Empty>
              }
              columns={[
                [
                  "Scan",
                  ({ id, projectId, version, origin }) => (
                    <>
                      <a class="title" href={`${base}/scans/${id}`}>
                        {slugOf(projects, projectId)}
                      </a>
                      <Meta of={[version && <Hash of={version} />, `by ${origin}`]} />
                    </>
                  ),
                ],
                ["Status", ({ status }) => <Status of={status} />],
                [
                  "Files",
                  ({ progress }) => `${figure(progress.ended)} of ${figure(progress.total)}`,
                ],
                ["Started", ({ createdAt }) => <Time at={createdAt} />],
              ]}
            />
          </Panel>
        </Split>
      ),
    };
  },
  forms: {
    start: {
      access: admins,
      async submit({ call, fields, base }) {
        const body = {
          paths: fields.optional("paths") && fields.lines("paths"),
          budgetTokens: fields.number("budgetTokens"),
        };
        const { scanId } = await call(startScan, {
          params: { project: fields.text("project") },
          body,
        });
        return { to: `${base}/scans/${scanId}` };
      },
    },
  },
});
