import { admins } from "../../../../core/platform/access.ts";
import { page } from "../../../console/routing/page.ts";
import { Action } from "../../../console/ui/form.tsx";
import { Panel, Status } from "../../../console/ui/parts.tsx";
import { sentence } from "../../../console/ui/words.ts";
import { diagnoseProject } from "../diagnosis.ts";
import { setWebhook } from "../repository.ts";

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
      async submit({ call }) {
        await call(setWebhook);
        return { notice: "The webhook is in place, and the forge is sending a test." };
      },
    },
  },
});
