import type { PageContext } from "../../console/routing/page.ts";
import { Badge, Copyable, Meta, Panel, Term, Time } from "../../console/ui/parts.tsx";
import { Table } from "../../console/ui/table.tsx";
import { count } from "../../console/ui/words.ts";
import { allProjects } from "../../forges/projects/pages/list.tsx";
import { slugOf } from "../../workspaces/pages/names.tsx";
import { listAttempts } from "../attempts.ts";
import { listRequirements } from "../requirements/read.ts";
import { listRunners } from "../runners.ts";

const most = 200;
const presences = {
  standing: ["good", "Standing by"],
  passing: ["plain", "Comes and goes"],
  silent: ["bad", "Silent"],
} as const;

/** The lanes that are taken, and the runners that have been heard from. */
export async function capacity(context: PageContext) {
  const { call, base, query, now } = context;
  const { project } = query;
  const [projects, running, building, runners] = await Promise.all([
    allProjects(context),
    call(listAttempts, { query: { project, status: "running", limit: most } }),
    call(listRequirements, { query: { project, state: "building", limit: most } }),
    call(listRunners, { query: { project, limit: 20 } }),
  ]);
  const shown = projects.filter(({ slug }) => !project || slug === project);
  const lanes = shown.reduce((sum, { lanes }) => sum + lanes, 0);
  const taken = running.data.flatMap((attempt) => {
    const requirement = building.data.find(({ id }) => id === attempt.requirementId);
    return requirement ? { ...attempt, requirement } : [];
  });

  return (
    <div class="beside">
      <Panel
        title={<Term of="lane">Lanes</Term>}
        aside={`${taken.length} of ${lanes} in use`}
        flush
      >
        <Table
          rows={taken}
          empty={<p class="padded muted">No attempt is running.</p>}
          columns={[
            [
              "Attempt",
              ({ requirement: { id, title, reference, projectId }, checkpoints }) => (
                <>
                  <a class="title" href={`${base}/requirements/${id}`}>
                    {title}
                  </a>
                  <Meta
                    of={[reference, slugOf(projects, projectId), count(checkpoints, "checkpoint")]}
                  />
                </>
              ),
            ],
            ["Lane", ({ lane }) => lane],
            ["Started", ({ startedAt }) => <Time at={startedAt} />],
          ]}
        />
      </Panel>
      <Panel title={<Term of="runner">Runners</Term>} flush>
        <Table
          rows={runners.data}
          empty={
            <div class="stack tight padded">
              <p class="muted">
                None has been heard from. Start one in a clone, with a{" "}
                <a href={`${base}/tokens`}>runner's token</a>:
              </p>
              <Copyable text={`assay runner --project ${shown[0]?.slug} --agent "YOUR COMMAND"`} />
            </div>
          }
          columns={[
            [
              "Runner",
              ({ name, projectId, costClass }) => (
                <>
                  <span class="title">{name}</span>
                  <Meta of={[slugOf(projects, projectId), `${costClass} cost, as declared`]} />
                </>
              ),
            ],
            [
              "Presence",
              ({ presence, expiresAt }) =>
                Date.parse(expiresAt) <= now ? (
                  <Badge>Expired</Badge>
                ) : (
                  <Badge tone={presences[presence][0]}>{presences[presence][1]}</Badge>
                ),
            ],
            ["Heard", ({ declaredAt }) => <Time at={declaredAt} />],
          ]}
        />
      </Panel>
    </div>
  );
}
