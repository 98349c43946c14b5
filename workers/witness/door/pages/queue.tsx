import { authors } from "../../../../core/platform/access.ts";
import { page } from "../../../console/routing/page.ts";
import { Empty, Live, Meta, Panel, Term, Time } from "../../../console/ui/parts.tsx";
import { Pager } from "../../../console/ui/table.tsx";
import { allProjects } from "../../../forges/projects/pages/list.tsx";
import { ProjectFilter } from "../../../workspaces/pages/names.tsx";
import { listDoors } from "../queue.ts";
import { Warnings } from "./evidence.tsx";
import { Glance } from "./ladder.tsx";

export const queuePage = page({
  path: "/door",
  section: "door",
  access: authors,
  async render(context) {
    const { call, query, base } = context;
    const [{ data, next }, projects] = await Promise.all([
      call(listDoors, { query }),
      allProjects(context),
    ]);
    const named = (id: string) =>
      data.find(({ requirementId }) => requirementId === id)?.reference ?? "earlier work";

    return {
      title: "Verdicts",
      lead: (
        <>
          Finished work that waits for a <Term of="verdict" />, with whatever it depends on first.
          Each row is a criterion's <Term of="ladder" />.
        </>
      ),
      body: (
        <>
          <ProjectFilter projects={projects} />
          {data.map(
            ({
              requirementId,
              reference,
              title,
              project,
              openedAt,
              waitsFor,
              ladder,
              ...warnings
            }) => (
              <Panel
                title={
                  <a class="title" href={`${base}/door/${requirementId}`}>
                    {title}
                  </a>
                }
                aside={
                  <>
                    <Meta
                      of={[
                        reference,
                        project,
                        <Time at={openedAt} />,
                        waitsFor.length > 0 && `after ${waitsFor.map(named).join(", ")}`,
                      ]}
                    />
                    <a class="button small" href={`${base}/door/${requirementId}`}>
                      Open
                    </a>
                  </>
                }
              >
                <Warnings of={warnings} />
                {ladder.map((criterion) => (
                  <Glance of={criterion} />
                ))}
              </Panel>
            ),
          )}
          {data.length === 0 && (
            <Panel flush>
              <Empty title="Nothing is awaiting verdict">
                Work comes here when an attempt has finished and its evidence has settled.
              </Empty>
            </Panel>
          )}
          <Pager next={next} />
          <Live />
        </>
      ),
    };
  },
});
