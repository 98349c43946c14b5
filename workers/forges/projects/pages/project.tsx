import { admins } from "../../../../core/platform/access.ts";
import { refuseField } from "../../../../core/platform/api/refusal.ts";
import { must } from "../../../console/routing/fields.ts";
import { type PageContext, page, Slot, wholeList } from "../../../console/routing/page.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { Check, type Choice, Choices, Input } from "../../../console/ui/inputs.tsx";
import { Note, Panel, Status, Term } from "../../../console/ui/parts.tsx";
import { sentence } from "../../../console/ui/words.ts";
import { listMembers } from "../../../workspaces/members.ts";
import { listDeliveries } from "../../connections/connections.ts";
import { diagnoseProject } from "../diagnosis.ts";
import { getProject, type ProjectView, updateProject } from "../projects.ts";
import { setWebhook } from "../repository.ts";
import { forgeForms, forgePanel } from "./forge.tsx";

/** For the settings that later areas keep for a project. */
export const projectPanels = new Slot<null>();

/** For deleting it, which reaches into every area. */
export const projectEnding = new Slot<ProjectView>();

/** A reader keeps their grant, but cannot judge. */
function isJudged({ judges }: ProjectView, members: { id: string; role: string }[]): boolean {
  return members.some(({ id, role }) => role !== "reader" && judges.includes(id));
}

async function keepAJudge(context: PageContext): Promise<void> {
  const [project, members] = await Promise.all([
    context.call(getProject),
    wholeList(context, listMembers),
  ]);
  if (!isJudged(project, members)) return;

  const message = `nobody could give a verdict in ${project.slug}. Choose a judge, or tick the box below.`;
  must(refuseField("judges", message, "only_judge"));
}

export const projectPage = page({
  path: "/projects/{project}",
  section: "projects",
  access: admins,
  slots: [projectPanels, projectEnding],
  async render(context) {
    const { call, base } = context;
    const [project, members, laterPanels] = await Promise.all([
      call(getProject),
      wholeList(context, listMembers),
      projectPanels.fill(context, null),
    ]);
    const [forge, ending] = await Promise.all([
      forgePanel(context, project),
      projectEnding.fill(context, project),
    ]);
    if (project.deletedAt) {
      return {
        title: project.slug,
        crumbs: [["Projects", `${base}/projects`]],
        lead: (
          <a href={`${base}/constats?project=${project.slug}`}>Deleted, but for its constats.</a>
        ),
        body: <div class="beside">{ending}</div>,
      };
    }

    const { readers = [], others = [] } = Object.groupBy(members, ({ role }) =>
      role === "reader" ? "readers" : "others",
    );
    const named = ({ id, name }: (typeof members)[number]): Choice => [id, name];
    const inProject = `?project=${project.slug}`;

    return {
      title: project.slug,
      crumbs: [["Projects", `${base}/projects`]],
      lead: project.repository ?? "Not connected to a forge.",
      actions: (
        <>
          <a class="button" href={`${base}/practices${inProject}`}>
            Its practices
          </a>
          <a class="button" href={`${base}/review-scope${inProject}`}>
            Its review scope
          </a>
          {project.connectionId && (
            <a class="button" href={`${base}/projects/${project.slug}/diagnosis`}>
              Test the connection
            </a>
          )}
        </>
      ),
      body: (
        <div class="beside">
          <div class="stack">
            <Panel title="People and lanes">
              <Form name="save" submit="Save">
                <Choices
                  name="judges"
                  label={<Term of="judge">Judges</Term>}
                  choices={others.map(named)}
                  chosen={project.judges}
                />
                {isJudged(project, members) ? (
                  <Check name="unjudged" label="Allow it to be left with no judge" />
                ) : (
                  <Note tone="warn">It has no judge, so nobody can give a verdict.</Note>
                )}
                {readers.length > 0 && (
                  <Choices
                    name="readers"
                    label={<Term of="reader">Readers of its constats</Term>}
                    choices={readers.map(named)}
                    chosen={project.readers}
                  />
                )}
                <Input
                  name="lanes"
                  label="Lanes"
                  type="number"
                  value={project.lanes}
                  hint="How many attempts may run at once."
                  required
                />
              </Form>
            </Panel>
            {forge}
            {ending}
          </div>
          <div class="stack">{laterPanels}</div>
        </div>
      ),
    };
  },
  forms: {
    ...forgeForms,
    save: {
      access: admins,
      async submit(context) {
        const { call, fields } = context;
        const body = {
          judges: fields.all("judges"),
          readers: fields.all("readers"),
          lanes: fields.number("lanes"),
        };
        if (body.judges.length === 0 && !fields.flag("unjudged")) await keepAJudge(context);
        await call(updateProject, { body });
        return { notice: "Saved." };
      },
    },
  },
});

const testLooks = 12;
const testLookMs = 500;

/** A delivery is listed some seconds after it comes, and the page that follows must know of it. */
async function testArrives({ call, now }: PageContext): Promise<boolean> {
  const { connectionId } = await call(getProject);
  const newest = { params: { connection: connectionId ?? "" }, query: { limit: 1 } };
  for (let looks = 0; looks < testLooks; looks++) {
    await scheduler.wait(testLookMs);
    const [last] = (await call(listDeliveries, newest)).data;
    if (last && Date.parse(last.receivedAt) >= now) return true;
  }
  return false;
}

export const diagnosisPage = page({
  path: "/projects/{project}/diagnosis",
  section: "projects",
  access: admins,
  async render({ call, base, params: { project } }) {
    const { checks } = await call(diagnoseProject);
    return {
      title: "What works, and what is missing",
      crumbs: [
        ["Projects", `${base}/projects`],
        [project, `${base}/projects/${project}`],
      ],
      lead: "Each permission was tried just now, by reading alone.",
      actions: <Action name="webhook" label="Make or mend the webhook" />,
      body: (
        <Panel flush>
          <ul class="list">
            {checks.map(({ check, state, detail }) => (
              <li class="lined">
                <div>
                  <span class="title">{sentence(check)}</span>
                  <small>{detail}</small>
                </div>
                <Status of={state} />
              </li>
            ))}
          </ul>
        </Panel>
      ),
    };
  },
  forms: {
    webhook: {
      access: admins,
      async submit(context) {
        await context.call(setWebhook);
        return {
          notice: (await testArrives(context))
            ? "The webhook works: the forge's test arrived."
            : "The forge has the webhook, but its test has not arrived.",
        };
      },
    },
  },
});
