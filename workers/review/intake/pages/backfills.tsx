import { admins } from "../../../../core/platform/access.ts";
import { dollars, figure } from "../../../../core/platform/wording.ts";
import {
  type BackfillMove,
  type BackfillView,
  backfillMoves,
} from "../../../../core/review/intake/backfill.ts";
import { type PageContext, page, type Submission } from "../../../console/routing/page.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { type Choice, Input, Select } from "../../../console/ui/inputs.tsx";
import { Empty, Fold, Live, Meta, Panel, Split, Status, Time } from "../../../console/ui/parts.tsx";
import { Pager } from "../../../console/ui/table.tsx";
import { compact, count, sentence } from "../../../console/ui/words.ts";
import { allProjects } from "../../../forges/projects/pages/list.tsx";
import { projectChoices, slugOf } from "../../../workspaces/pages/names.tsx";
import { createBackfill, listBackfills, moveBackfill } from "../backfills.ts";
import { workTabs } from "./titles.tsx";

const kinds: Choice[] = [
  ["pull_request", "Pull requests"],
  ["issue", "Issues"],
];

const notices: Record<BackfillMove, string> = {
  start: "The backfill is running.",
  pause: "It pauses once its present batch is reviewed.",
  resume: "The backfill is running again.",
  cancel: "It is cancelled. What it observed is kept.",
};
const moves = Object.keys(notices) as BackfillMove[];

function costOf({ tokens, costUsd }: BackfillView["estimate"]): string {
  if (tokens === 0) return "no model calls";
  return `about ${compact(tokens)} tokens${costUsd === null ? "" : `, or ${dollars(costUsd)}`}`;
}

function Backfill({ of, project }: { of: BackfillView; project: string | undefined }) {
  const { id, kind, origin, status, items, reviewed, skipped, estimate, createdAt } = of;
  const open = moves.filter((move) => backfillMoves[move].from.some((from) => from === status));
  return (
    <li class="stack tight">
      <div class="lined">
        <div>
          <span class="title">
            {count(items, kind === "issue" ? "issue" : "pull request")} of {project}
          </span>
          <Meta
            of={[
              status !== "estimated" && `${figure(reviewed)} reviewed`,
              costOf(estimate),
              origin === "schedule" && "by a schedule",
              <Time at={createdAt} />,
            ]}
          />
        </div>
        <Status of={status} />
      </div>
      {skipped.length > 0 && (
        <Fold summary={`${figure(skipped.length)} that the forge would not show`}>
          {skipped.map(({ number, detail }) => (
            <small>{`#${number}: ${detail}`}</small>
          ))}
        </Fold>
      )}
      {open.length > 0 && (
        <div class="row">
          {open.map((move) => (
            <Action name={move} id={id} label={sentence(move)} />
          ))}
        </div>
      )}
    </li>
  );
}

const moveForm =
  (move: BackfillMove) =>
  async ({ call, id }: PageContext & Submission) => {
    await call(moveBackfill[move], { params: { backfill: id } });
    return { notice: notices[move] };
  };

export const backfillsPage = page({
  path: "/backfills",
  section: "items",
  access: admins,
  async render(context) {
    const [{ data, next }, projects] = await Promise.all([
      context.call(listBackfills, { query: context.query }),
      allProjects(context),
    ]);
    const connected = projects.filter(({ connectionId }) => connectionId);

    const side = (
      <Panel title="Review earlier work">
        {connected.length > 0 ? (
          <Form name="plan" submit="Estimate">
            <Select name="project" label="Project" choices={projectChoices(connected)} />
            <Select name="kind" label="Work" choices={kinds} />
            <Input
              name="since"
              label="Changed since"
              hint="A date, as YYYY-MM-DD. Empty is any time."
            />
            <Input name="limit" label="At most" type="number" value={100} />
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
            {data.length === 0 && (
              <Empty title="No backfills yet">
                A backfill reviews earlier work and posts nothing. You see its cost before it
                starts.
              </Empty>
            )}
            <ul class="list">
              {data.map((backfill) => (
                <Backfill of={backfill} project={slugOf(projects, backfill.projectId)} />
              ))}
            </ul>
            <Pager next={next} />
          </Panel>
          <Live when={data.some(({ status }) => status === "running")} />
        </Split>
      ),
    };
  },
  forms: {
    ...Object.fromEntries(moves.map((move) => [move, moveForm(move)])),
    async plan({ call, fields, base }) {
      const body = {
        project: fields.text("project"),
        kind: fields.text("kind"),
        since: fields.optional("since"),
        limit: fields.number("limit"),
      };
      await call(createBackfill, { body });
      return {
        notice: "Here is the estimate. Nothing runs until you start it.",
        to: `${base}/backfills`,
      };
    },
  },
});
