import { admins } from "../../../../core/platform/access.ts";
import { type PageContext, page, Slot, wholeList } from "../../../console/routing/page.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { type Choice, Choices, Input } from "../../../console/ui/inputs.tsx";
import { Panel, Status, Term } from "../../../console/ui/parts.tsx";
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
          <Panel title="People and lanes">
            <Form name="save" submit="Save">
              <Choices
                name="judges"
                label={<Term of="judge">Judges</Term>}
                choices={others.map(named)}
                chosen={project.judges}
              />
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
          {laterPanels}
          {forge}
          {ending}
        </div>
      ),
    };
  },
  forms: {
    ...forgeForms,
    save: {
      access: admins,
      async submit({ call, fields }) {
        const body = {
          judges: fields.all("judges"),
          readers: fields.all("readers"),
          lanes: fields.number("lanes"),
        };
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
