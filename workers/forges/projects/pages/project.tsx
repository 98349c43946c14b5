import { admins } from "../../../../core/platform/access.ts";
import { page, wholeList } from "../../../console/routing/page.ts";
import { Form } from "../../../console/ui/form.tsx";
import { Check, type Choice, Choices, Input, TextArea } from "../../../console/ui/inputs.tsx";
import { Panel, Term } from "../../../console/ui/parts.tsx";
import { getWitnessSettings, updateWitnessSettings } from "../../../witness/settings.ts";
import { listMembers } from "../../../workspaces/members.ts";
import { getProject, updateProject } from "../projects.ts";

export const projectPage = page({
  path: "/projects/{project}",
  section: "projects",
  access: admins,
  async render(context) {
    const { call, base } = context;
    const [project, members, witness] = await Promise.all([
      call(getProject),
      wholeList(context, listMembers),
      call(getWitnessSettings),
    ]);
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
          <Panel title="Judging and release">
            <Form name="witness" submit="Save">
              <Check
                name="passkeyRequired"
                label="Confirm each verdict with a passkey"
                hint="The passkey signs that verdict, and the constat says so. No token can then judge."
                checked={witness.passkeyRequired}
              />
              <Check
                name="publish"
                label="Gate pull requests, and show the ladder on them"
                hint="The check assay/evidence stays pending until a judge accepts."
                checked={witness.publish}
              />
              <Input
                name="evidenceDeadlineSeconds"
                label="Minutes that the door waits for evidence"
                type="number"
                value={witness.evidenceDeadlineSeconds / 60}
                required
              />
              <TextArea
                name="requiredChecks"
                label="The only CI checks that count"
                value={witness.requiredChecks.join("\n")}
                hint="One to a line; a last * matches any ending. Leave it empty to count them all."
              />
              <TextArea
                name="ignoredChecks"
                label="CI checks that do not count"
                value={witness.ignoredChecks.join("\n")}
                hint="They neither hold the door nor make CI red."
              />
              <Input
                name="targetBranch"
                label="The branch that the work is for"
                value={witness.targetBranch}
                hint="Only a merge into it counts. Leave it empty for the default branch."
              />
              <Input
                name="liveUrl"
                label="An address that answers with the deployed commit"
                type="url"
                value={witness.liveUrl}
                hint="Assay reads it to see a release go live."
              />
            </Form>
          </Panel>
        </div>
      ),
    };
  },
  forms: {
    witness: {
      access: admins,
      async submit({ call, fields }) {
        const body = {
          passkeyRequired: fields.flag("passkeyRequired"),
          publish: fields.flag("publish"),
          evidenceDeadlineSeconds: fields.number("evidenceDeadlineSeconds", 60),
          requiredChecks: fields.lines("requiredChecks"),
          ignoredChecks: fields.lines("ignoredChecks"),
          targetBranch: fields.optional("targetBranch") ?? null,
          liveUrl: fields.optional("liveUrl") ?? null,
        };
        await call(updateWitnessSettings, { body });
        return { notice: "Saved." };
      },
    },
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
