import { type Station, station } from "../../../core/ledger/requirements/requirement.ts";
import type { RequirementSummary } from "../../../core/ledger/requirements/views.ts";
import { authors } from "../../../core/platform/access.ts";
import { figure, shorten } from "../../../core/platform/wording.ts";
import { orNull } from "../../console/routing/fields.ts";
import { type PageContext, page } from "../../console/routing/page.ts";
import { Empty, Live, Meta, Panel, Status, Term, Time } from "../../console/ui/parts.tsx";
import { Filter, Table, useAddress } from "../../console/ui/table.tsx";
import { allProjects } from "../../forges/projects/pages/list.tsx";
import type { ProjectView } from "../../forges/projects/projects.ts";
import { ProjectFilter, slugOf } from "../../workspaces/pages/names.tsx";
import { getRequirement, getStatus, listRequirements } from "../requirements/read.ts";
import { capacity } from "./capacity.tsx";

const cardsShown = 6;

const stationTitles: Record<Station, string> = {
  inbox: "Inbox",
  ready: "Ready",
  in_progress: "In progress",
  review: "Awaiting verdict",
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

type Card = RequirementSummary & { waits?: string };

const waitCharacters = 200;

/** Why a requirement stands still, where its column does not say. */
async function withWait({ call }: PageContext, card: RequirementSummary): Promise<Card> {
  const { id, state } = card;
  if (state === "implemented") return { ...card, waits: "Its evidence is still arriving." };
  if (state === "failed") return { ...card, waits: "A judge refused it. It can be retried." };
  if (state !== "approved" && state !== "blocked") return card;

  const found = await orNull(call(getRequirement, { params: { requirement: id } }));
  const why = state === "blocked" ? found?.failure?.summary : found?.waiting[0]?.detail;
  return {
    ...card,
    waits: shorten(
      why ?? (state === "approved" ? "No runner has asked for it yet." : ""),
      waitCharacters,
    ),
  };
}

interface ColumnProps {
  name: Station;
  total: number;
  cards: Card[];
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
      {cards.map(({ id, reference, title, projectId, state, waits }) => (
        <a class="panel card" href={`${base}/${name === "review" ? "door" : "requirements"}/${id}`}>
          <span class="title">{title}</span>
          <Meta of={[reference, projects.length > 1 && slugOf(projects, projectId)]} />
          {twoStates && <Status of={state} />}
          {waits && (
            <small class="written">
              <strong class="toned warn">Waiting.</strong> {waits}
            </small>
          )}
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

async function board(context: PageContext) {
  const {
    call,
    base,
    query: { project },
  } = context;
  const names = station.exclude(["cancelled"]).options;
  const [projects, status, columns, lanesAndRunners] = await Promise.all([
    allProjects(context),
    call(getStatus, { query: { project } }),
    Promise.all(
      names.map(async (name) => {
        const query = { project, station: name, limit: cardsShown };
        const { data } = await call(listRequirements, { query });
        return Promise.all(data.map((card) => withWait(context, card)));
      }),
    ),
    capacity(context),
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
              cards={columns[index] ?? []}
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

async function list(context: PageContext) {
  const { call, base, query } = context;
  const [projects, { data, next }] = await Promise.all([
    allProjects(context),
    call(listRequirements, { query }),
  ]);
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
    const [projects, shown] = await Promise.all([
      allProjects(context),
      (query.station ? list : board)(context),
    ]);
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
          {shown}
        </>
      ),
    };
  },
});
