import { admins, authors } from "../../../../core/platform/access.ts";
import { page, wholeList } from "../../../console/routing/page.ts";
import { Action, Form } from "../../../console/ui/form.tsx";
import { Input } from "../../../console/ui/inputs.tsx";
import { Empty, Meta, Panel, Split, Term, Time } from "../../../console/ui/parts.tsx";
import { Pager } from "../../../console/ui/table.tsx";
import { allProjects } from "../../../forges/projects/pages/list.tsx";
import { slugOf } from "../../../workspaces/pages/names.tsx";
import { PracticeLink } from "../../examine/pages/observations.tsx";
import { createException, listDisputes, listExceptions, removeException } from "../disputes.ts";
import { feedbackTabs } from "./pieces.tsx";

export const disputesPage = page({
  path: "/feedback/disputes",
  section: "feedback",
  access: authors,
  async render(context) {
    const { call, query, base } = context;
    const [disputes, exceptions, projects] = await Promise.all([
      call(listDisputes, { query }),
      wholeList(context, listExceptions),
      allProjects(context),
    ]);
    const admin = context.may(createException);

    const side = (
      <Panel title="Standing exceptions" flush>
        {exceptions.length === 0 && (
          <p class="padded muted">
            None. One keeps a problem quiet in all later work of a project.
          </p>
        )}
        <ul class="list">
          {exceptions.map(({ id, practice, projectId, paths, reason }) => (
            <li class="lined">
              <div>
                <PracticeLink of={practice} />
                <Meta of={[slugOf(projects, projectId), paths, reason]} />
              </div>
              {admin && <Action name="end" id={id} label="End" />}
            </li>
          ))}
        </ul>
      </Panel>
    );

    return {
      title: "Feedback",
      tabs: feedbackTabs(context),
      body: (
        <Split side={side}>
          <Panel flush>
            {disputes.data.length === 0 && (
              <Empty title="Nothing is disputed">
                To <Term of="dispute" /> a note, reply to it with <code>/assay wrong REASON</code>.
              </Empty>
            )}
            <ul class="list">
              {disputes.data.map(({ id, itemId, practice, path, reason, login, createdAt }) => (
                <li class="stack close">
                  <PracticeLink of={practice} />
                  <Meta
                    of={[
                      login,
                      path,
                      <Time at={createdAt} />,
                      <a href={`${base}/items/${itemId}`}>the work</a>,
                    ]}
                  />
                  <p class="written">{reason}</p>
                  {admin && (
                    <Form
                      name="except"
                      id={id}
                      summary="Make it a standing exception"
                      submit="Make exception"
                      look="plain"
                    >
                      <Input
                        name="paths"
                        label="Also keep this practice quiet on"
                        hint="A glob. Empty is this problem alone."
                      />
                    </Form>
                  )}
                </li>
              ))}
            </ul>
            <Pager next={disputes.next} />
          </Panel>
        </Split>
      ),
    };
  },
  forms: {
    except: {
      access: admins,
      async submit({ call, id, fields }) {
        await call(createException, { params: { id }, body: { paths: fields.optional("paths") } });
        return { notice: "It is a standing exception." };
      },
    },
    end: {
      access: admins,
      async submit({ call, id }) {
        await call(removeException, { params: { id } });
        return { notice: "The exception has ended." };
      },
    },
  },
});
