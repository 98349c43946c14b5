import { type Station, station } from "../../../core/ledger/requirements/requirement.ts";
import type { RequirementSummary } from "../../../core/ledger/requirements/views.ts";
import { authors } from "../../../core/platform/access.ts";
import { figure } from "../../../core/platform/wording.ts";
import { type PageContext, page } from "../../console/routing/page.ts";
import { Empty, Live, Meta, Panel, Status, Term, Time } from "../../console/ui/parts.tsx";
import { Filter, Table, useAddress } from "../../console/ui/table.tsx";
import { allProjects } from "../../forges/projects/pages/list.tsx";
import type { ProjectView } from "../../forges/projects/projects.ts";
import { ProjectFilter, slugOf } from "../../workspaces/pages/names.tsx";
import { getStatus, listRequirements } from "../requirements/read.ts";
import { capacity } from "./capacity.tsx";

const cardsShown = 6;

const stationTitles: Record<Station, string> = {
  inbox: "Inbox",
  ready: "Ready",
  in_progress: "In progress",
  review: "At the door",
  blocked: "Blocked",
  done: "Done",
  cancelled: "Cancelled",
};

export function NoProject({ context: { base, may } }: { context: PageContext }) {
  return (
    <Panel flush>
      <Empty title="No project yet">
        Every requirement belongs to a project.{" "}
        {may({ access: ["admin"] }) ? (
          <a href={`${base}/projects`}>Add one.</a>
        ) : (
          "An admin adds one."
        )}
      </Empty>
    </Panel>
  );
}

interface ColumnProps {
  name: Station;
  total: number;
  cards: RequirementSummary[];
  base: string;
  projects: ProjectView[];
}

function Column({ name, total, cards, base, projects }: ColumnProps) {
  const address = useAddress();
  const twoStates = name === "in_progress" || name === "blocked";
  return (
    <section class="station">
      <h2>
        {stationTitles[name]} <span class="muted">{figure(total)}</span>
      </h2>
      {cards.map(({ id, reference, title, projectId, state }) => (
        <a class="panel card" href={`${base}/${name === "review" ? "door" : "requirements"}/${id}`}>
          <span class="title">{title}</span>
          <Meta of={[reference, projects.length > 1 && slugOf(projects, projectId)]} />
          {twoStates && <Status of={state} />}
        </a>
      ))}
      {total > cards.length && (
        <p>
          <a href={address({ station: name })}>All {figure(total)}</a>
        </p>
      )}
    </section>
  );
}

async function board(context: PageContext, projects: ProjectView[]) {
  const {
    call,
    base,
    query: { project },
  } = context;
  const names = station.exclude(["cancelled"]).options;
  const [status, columns, lanesAndRunners] = await Promise.all([
    call(getStatus, { query: { project } }),
    Promise.all(
      names.map((name) =>
        call(listRequirements, { query: { project, station: name, limit: cardsShown } }),
      ),
    ),
    capacity(context, projects),
  ]);

  return (
    <>
      {Object.values(status.stations).some(Boolean) ? (
        <div class="board">
          {names.map((name, index) => (
            <Column
              name={name}
              base={base}
              projects={projects}
              total={status.stations[name]}
              cards={columns[index]?.data ?? []}
            />
          ))}
        </div>
      ) : (
        <Panel flush>
          <Empty title="Nothing has been asked for yet">
            Write what you want and how it will be judged. Once you approve it, a runner can take
            it.
          </Empty>
        </Panel>
      )}
      {lanesAndRunners}
      <Live />
    </>
  );
}

async function list({ call, base, query }: PageContext, projects: ProjectView[]) {
  const { data, next } = await call(listRequirements, { query });
  return (
    <Panel flush>
      <Table
        rows={data}
        next={next}
        empty={<Empty title="Nothing at this station" />}
        columns={[
          [
            "Requirement",
            ({ id, title, reference, projectId, scopeKeys }) => (
              <>
                <a class="title" href={`${base}/requirements/${id}`}>
                  {title}
                </a>
                <Meta of={[reference, slugOf(projects, projectId), scopeKeys.join(", ")]} />
              </>
            ),
          ],
          ["State", ({ state }) => <Status of={state} />],
          ["Priority", ({ priority }) => priority, "figures"],
          ["Changed", ({ updatedAt }) => <Time at={updatedAt} />],
        ]}
      />
    </Panel>
  );
}

export const boardPage = page({
  path: "/requirements",
  section: "board",
  access: authors,
  async render(context) {
    const { base, query } = context;
    const projects = await allProjects(context);
    const lead = (
      <>
        Each <Term of="requirement" />, by <Term of="station" />.
      </>
    );
    if (projects.length === 0)
      return { title: "Board", lead, body: <NoProject context={context} /> };

    const stations = station.options.map((name): [string, string] => [stationTitles[name], name]);
    const inProject = query.project ? `?project=${encodeURIComponent(query.project)}` : "";
    return {
      title: "Board",
      lead,
      actions: (
        <a class="button primary" href={`${base}/requirements/new${inProject}`}>
          Write an ask
        </a>
      ),
      body: (
        <>
          <div class="spread">
            <Filter by="station" choices={[["All"], ...stations]} />
            <ProjectFilter projects={projects} />
          </div>
          {await (query.station ? list : board)(context, projects)}
        </>
      ),
    };
  },
});
