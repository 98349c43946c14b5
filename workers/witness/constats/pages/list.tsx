import { everyMember } from "../../../../core/platform/access.ts";
import { orNull } from "../../../console/routing/fields.ts";
import { type PageContext, page, wholeList } from "../../../console/routing/page.ts";
import { Empty, Hash, Meta, Panel, Status, Term, Time } from "../../../console/ui/parts.tsx";
import { type Column, Table } from "../../../console/ui/table.tsx";
import { listProjects } from "../../../forges/projects/projects.ts";
import { ProjectFilter } from "../../../workspaces/pages/names.tsx";
import { listReleases } from "../../releases.ts";
import { listConstats } from "../constats.ts";

const projectsShown = 12;
const latestShown = 10;

/** Numbers and the chain are per project, so each project has a list of its own. */
async function sealedIn({ call, base, query }: PageContext, project: string, whole: boolean) {
  const params = { project };
  const [{ data, next }, releases] = await Promise.all([
    call(listConstats, { params, query: whole ? query : { limit: latestShown } }),
    query.cursor
      ? null
      : orNull(call(listReleases, { params, query: whole ? {} : { limit: latestShown } })),
  ]);
  if (data.length === 0) return null;

  const release: Column<(typeof data)[number]> = [
    "Release",
    ({ number }) => {
      const state = releases?.data.find(({ constat }) => constat === number)?.state;
      return state && <Status of={state} />;
    },
  ];
  return (
    <Panel
      title={project}
      aside={!whole && next && <a href={`${base}/constats?project=${project}`}>All of them</a>}
      flush
    >
      <Table
        rows={data}
        next={whole ? next : undefined}
        columns={[
          [
            "Constat",
            ({ number, title, reference, commit, notDone }) => (
              <>
                <a class="title" href={`${base}/projects/${project}/constats/${number}`}>
                  {number}. {title}
                </a>
                <Meta
                  of={[
                    reference,
                    commit && <Hash of={commit} />,
                    notDone && <Status of="not_done" />,
                  ]}
                />
              </>
            ),
          ],
          ...(releases ? [release] : []),
          ["Sealed", ({ sealedAt }) => <Time at={sealedAt} />, "figures"],
        ]}
      />
    </Panel>
  );
}

export const sealedPage = page({
  path: "/constats",
  section: "constats",
  access: everyMember,
  async render(context) {
    const projects = await wholeList(context, listProjects, { query: { deleted: "include" } });
    const { project } = context.query;
    const slugs = project ? [project] : projects.slice(0, projectsShown).map(({ slug }) => slug);
    const lists = await Promise.all(
      slugs.map((slug) => sealedIn(context, slug, slugs.length === 1)),
    );

    return {
      title: "Sealed work",
      lead: (
        <>
          Each <Term of="constat" /> records that a person accepted one piece of work, and on what
          evidence.
        </>
      ),
      body: (
        <>
          <ProjectFilter
            projects={projects}
            all={
              projects.length > projectsShown ? `The first ${projectsShown} projects` : undefined
            }
          />
          {lists}
          {!lists.some(Boolean) && (
            <Panel flush>
              <Empty title="Nothing is sealed yet">
                Work appears here once a judge has accepted it.
              </Empty>
            </Panel>
          )}
        </>
      ),
    };
  },
});
