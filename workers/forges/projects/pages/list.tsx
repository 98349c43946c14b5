import { admins } from "../../../../core/platform/access.ts";
import { type PageContext, page, wholeList } from "../../../console/routing/page.ts";
import { Form } from "../../../console/ui/form.tsx";
import { type Choice, Input, Select } from "../../../console/ui/inputs.tsx";
import { Empty, Meta, Panel, Split, Term } from "../../../console/ui/parts.tsx";
import { Table } from "../../../console/ui/table.tsx";
import { actorNames } from "../../../workspaces/pages/names.tsx";
import { listConnections } from "../../connections/connections.ts";
import { connectionTitle } from "../../connections/pages/list.tsx";
import { createProject, listProjects, type ProjectView } from "../projects.ts";

export const projectsPage = page({
  path: "/projects",
  section: "projects",
  access: admins,
  async render(context) {
    const { call, query, base } = context;
    const [{ data, next }, connections, nameOf] = await Promise.all([
      call(listProjects, { query: { ...query, deleted: "include" } }),
      wholeList(context, listConnections),
      actorNames(context),
    ]);
    const forges: Choice[] = [
      ...connections.map((one): Choice => [one.id, connectionTitle(one)]),
      ["", "No forge"],
    ];

    const side = (
      <Panel title="Add a project">
        <Form name="create" submit="Add project">
          <Input name="slug" label="Slug" placeholder="billing" required />
          {connections.length > 0 ? (
            <>
              <Select
                name="connectionId"
                label="Connection"
                choices={forges}
                value={connections[0]?.id}
              />
              <Input name="repository" label="Repository" placeholder="owner/name" />
            </>
          ) : (
            <small>
              To review its pull requests, <a href={`${base}/connections`}>connect a forge</a>{" "}
              first.
            </small>
          )}
        </Form>
      </Panel>
    );

    return {
      title: "Projects",
      lead: (
        <>
          A <Term of="project" /> is one repository, with its lanes and its judges.
        </>
      ),
      body: (
        <Split side={side}>
          <Panel flush>
            <Table
              rows={data}
              next={next}
              empty={<Empty title="No projects yet">Whoever adds one is its first judge.</Empty>}
              columns={[
                [
                  "Project",
                  ({ slug, repository, connectionId, deletedAt }) => (
                    <>
                      <a class="title" href={`${base}/projects/${slug}`}>
                        {slug}
                      </a>
                      <Meta
                        of={[
                          repository,
                          deletedAt ? "Deleted, but for its constats" : !connectionId && "No forge",
                        ]}
                      />
                    </>
                  ),
                ],
                ["Judges", ({ judges }) => judges.map(nameOf).join(", ") || "None"],
                ["Lanes", ({ lanes }) => lanes, "figures"],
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
        const body = Object.fromEntries(
          ["slug", "connectionId", "repository"].map((name) => [name, fields.optional(name)]),
        );
        const { slug } = await call(createProject, { body });
        return { notice: "The project is added.", to: `${base}/projects/${slug}` };
      },
    },
  },
});

export function allProjects(context: PageContext): Promise<ProjectView[]> {
  return wholeList(context, listProjects);
}
